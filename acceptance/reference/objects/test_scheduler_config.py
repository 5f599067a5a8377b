import pytest

from acceptance.support import CREATE, NO_CHANGE, UPDATE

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


def test_a_key_that_is_removed_turns_its_preemption_off(terraform, scheduler):
    scheduler(PreemptionConfig=ONLY_SERVICE)
    config = terraform.resource("nomad_scheduler_config")
    batch, system = {"batch_scheduler_enabled": True}, {"system_scheduler_enabled": True}
    config.apply(CREATE, preemption_config=batch | system)
    config.apply(UPDATE, preemption_config=batch)
    assert scheduler()["PreemptionConfig"] == ONLY_SERVICE | {"BatchSchedulerEnabled": True}
    config.configure()
    config.apply(UPDATE)
    assert scheduler()["PreemptionConfig"] == ONLY_SERVICE


def test_the_go_provider_has_applied_every_key(terraform, scheduler):
    scheduler(PreemptionConfig=ONLY_SERVICE)
    keys = (f"{kind}_scheduler_enabled" for kind in ("batch", "service", "sysbatch", "system"))
    preemption = {key: key.startswith("service") for key in keys}
    config = terraform.resource("nomad_scheduler_config")
    terraform.seed_state(config.address, {"id": ID, "preemption_config": preemption})
    config.apply(NO_CHANGE, preemption_config=preemption)
    config.configure()
    config.apply(UPDATE)
    assert not any(scheduler()["PreemptionConfig"].values())


def test_two_resources_must_agree(terraform, scheduler):
    spread = {"scheduler_algorithm": "spread"}
    terraform.declare("resource", "nomad_scheduler_config", "one", **spread)
    terraform.declare("resource", "nomad_scheduler_config", "other")
    terraform.try_apply().failed("differ in scheduler_algorithm")
    for label in ("one", "other"):
        terraform.run("state", "rm", f"nomad_scheduler_config.{label}")
    terraform.declare("resource", "nomad_scheduler_config", "other", **spread)
    terraform.try_apply().succeeded()
    assert scheduler()["SchedulerAlgorithm"] == "spread"
    terraform.assert_settled()
