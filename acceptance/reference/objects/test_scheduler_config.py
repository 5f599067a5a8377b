import pytest

from acceptance.support import CREATE, UPDATE

ID = "nomad-scheduler-configuration-global"
ONLY_SERVICE = {
    "BatchSchedulerEnabled": False,
    "ServiceSchedulerEnabled": True,
    "SysBatchSchedulerEnabled": False,
    "SystemSchedulerEnabled": False,
}


@pytest.mark.core
@pytest.mark.covers("nomad_scheduler_config", "lifecycle", "import", "deleted_outside")
def test_lifecycle(terraform, nomad, scheduler):
    terraform.environment["NOMAD_TOKEN"] = nomad.new_token('operator { policy = "write" }')
    scheduler(PreemptionConfig=ONLY_SERVICE, RejectJobRegistration=True)
    config = terraform.resource("nomad_scheduler_config")
    config.apply(
        CREATE, scheduler_algorithm="spread", preemption_config={"batch_scheduler_enabled": True}
    )
    stored = scheduler()
    assert stored["PreemptionConfig"] == ONLY_SERVICE | {"BatchSchedulerEnabled": True}
    assert (stored["SchedulerAlgorithm"], stored["RejectJobRegistration"]) == ("spread", True)
    imported = config.verify_import(ID, except_for=["preemption_config"])  # it has all four keys
    assert config.state["id"] == imported["id"] == ID
    scheduler(PreemptionConfig=ONLY_SERVICE)
    config.verify_gone(UPDATE)
    config.apply(UPDATE, memory_oversubscription_enabled=True)
    terraform.destroy()
    stored = scheduler()
    assert stored["PreemptionConfig"] == ONLY_SERVICE
    assert (stored["SchedulerAlgorithm"], stored["MemoryOversubscriptionEnabled"]) == (
        "binpack",
        True,
    )
