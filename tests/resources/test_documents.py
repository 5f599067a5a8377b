from nomad_provider.resources._shared.documents import updated
from nomad_schemas.acl.auth_method import ClientAssertion
from nomad_schemas.acl.policy import AclPolicy
from nomad_schemas.core import blank, from_api, replace
from nomad_schemas.namespace import Capabilities, Namespace
from nomad_schemas.quota_specification import QuotaSpecification

CLAIMS = {"RequiredExtraClaims": {"team": "${job.id}"}}


def test_what_we_know_is_replaced_or_cleared_and_the_rest_is_kept():
    limits = {"EnabledTaskDrivers": ["exec"], "New": True}
    current = {"Name": "a", "Description": "old", "Capabilities": limits, "Hash": "x", **CLAIMS}
    wanted = blank(Namespace, name="a", capabilities=Capabilities(disabled_task_drivers=["exec"]))
    assert updated(current, wanted) == {
        "Name": "a",
        "Capabilities": {"DisabledTaskDrivers": ["exec"], "New": True},
        **CLAIMS,
    }
    assert limits == {"EnabledTaskDrivers": ["exec"], "New": True}


def test_a_block_that_is_not_configured_goes_only_if_it_held_a_setting_of_ours():
    wanted, foreign = blank(Namespace, name="a"), {"Capabilities": {"New": True}}
    assert updated(foreign, wanted) == {"Name": "a", **foreign}
    assert updated({"Capabilities": {"EnabledTaskDrivers": ["a"]}}, wanted) == {"Name": "a"}
    policy = blank(AclPolicy, name="a")
    assert updated({"JobACL": {"Namespace": "default"}}, policy) == {"Name": "a"}


def test_a_repeated_block_keeps_its_own_fields():
    def quota(*regions, cpu):
        limits = [{"Region": r, "RegionLimit": {"CPU": cpu, "New": r}} for r in regions]
        return {"Name": "a", "Limits": limits}

    wanted = from_api(QuotaSpecification, quota("west", "north", cpu=2))
    limits = updated(quota("east", "west", cpu=1), replace(wanted, description=None))["Limits"]
    assert [(limit["RegionLimit"]["CPU"], limit["RegionLimit"].get("New")) for limit in limits] == [
        (2, "west"),
        (2, None),
    ]


def test_a_redacted_secret_is_not_sent_back():
    wanted = blank(ClientAssertion, key_source="client_secret")
    assert updated({"ClientSecret": "redacted"}, wanted) == {"KeySource": "client_secret"}
