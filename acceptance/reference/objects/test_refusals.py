"""What Nomad would refuse or ignore fails the plan."""

import json

import pytest

from tools.fault_proxy import ALWAYS, Answer

LIMITS = {"region": "global", "region_limit": {"cpu": 1}}
POLICY = {"scope": "submit-job", "enforcement_level": "advisory", "policy": "main = true"}
NODE = "00000000-0000-0000-0000-000000000000"
SECRET = "hunter2-do-not-show"


def refused(terraform, cases):
    """Plan each (type, arguments, words), and demand an error in those words for each."""
    for index, (kind, arguments, _) in enumerate(cases):
        terraform.declare("resource", f"nomad_{kind}", f"case_{index}", **arguments)
    run = terraform.try_plan().failed()
    errors = {
        event["diagnostic"]["address"].partition(".")[2]: event["diagnostic"]["detail"]
        for event in run.events
        if event.get("type") == "diagnostic"
    }
    for index, (_, arguments, words) in enumerate(cases):
        assert words in errors.get(f"case_{index}", ""), (arguments, errors)
    assert SECRET not in run.errors


def test_invalid_arguments(terraform):
    items, hidden = {"items": {"a": SECRET}}, {"path": "a", "items_wo_version": 1}
    refused(
        terraform,
        [
            ("namespace", {"name": "a_b"}, "name must be 1 to 128 letters"),
            ("namespace", {"name": "a", "description": "é" * 129}, "at most 256 bytes"),
            (
                "namespace",
                {"name": "a", "vault_config": {"allowed": ["a"], "denied": ["b"]}},
                "cannot be set together with denied",
            ),
            ("node_pool", {"name": "a b"}, "name must be 1 to 128 letters"),
            ("node_pool", {"name": "a", "node_identity_ttl": "-1h"}, "cannot be negative"),
            ("scheduler_config", {"scheduler_algorithm": "best"}, '"binpack", "spread"'),
            ("scheduler_config", {"preemption_config": {"batch": True}}, "and not batch"),
            ("node_meta", {"node_id": NODE, "meta": {"a..b": "c"}}, 'the key "a..b"'),
            ("node_meta", {"node_id": "0000", "meta": {}}, "a node's full ID"),
            (
                "csi_snapshot",
                {"volume_id": "a", "name": "a", "secrets": {"a": f"{SECRET},"}},
                "without commas",
            ),
            ("variable", {"path": "a.b", **items}, "path must be 1 to 128"),
            ("variable", {"path": "/nomad/other", **items}, "path is reserved"),
            ("variable", {"path": "nomad/job-templates/a/b", **items}, "path is reserved"),
            ("variable", {"path": "a", "namespace": "*", **items}, "letters, digits and dashes"),
            ("variable", {"path": "a", "items": {}}, "at least one item"),
            ("variable", {"path": "a", "items": {"a": "x" * 65536}}, "at most 64 KiB"),
            ("variable", {"path": "a", "items_wo": '{"a": "b"}'}, "needs items_wo_version"),
            ("variable", {"items_wo": '{"a": "b"}', **hidden, **items}, "cannot be set together"),
            ("variable", {"items_wo": SECRET, **hidden}, "must be a JSON object of strings"),
            ("variable", {"items_wo": '{"a": 1}', **hidden}, "must be a JSON object of strings"),
        ],
    )


@pytest.mark.core
def test_what_the_community_edition_lacks(terraform):
    def needs(what):
        return f"{what} needs Nomad Enterprise"

    refused(
        terraform,
        [
            ("quota_specification", {"name": "a", "limits": LIMITS}, needs("specification")),
            ("sentinel_policy", {"name": "a", **POLICY}, needs("nomad_sentinel_policy")),
            ("namespace", {"name": "a", "quota": "a"}, needs("quota")),
            ("namespace", {"name": "a", "node_pool_config": {}}, needs("node_pool_config")),
            ("node_pool", {"name": "a", "scheduler_config": {}}, needs("scheduler_config")),
            ("node_pool", {"name": "default"}, 'Nomad keeps "default" as it is'),
            ("variable", {"path": "a"}, "Set items or items_wo"),
        ],
    )


def test_what_an_older_server_would_drop(terraform, enterprise):
    gossip = enterprise.get("/v1/agent/members")
    gossip["Members"][0]["Tags"]["build"] = "1.6.3+ent"
    enterprise.inject(Answer(200, json.dumps(gossip)), "GET /v1/agent/members", times=ALWAYS)
    storage = LIMITS | {"region_limit": {"storage": {"variables_mb": 1}}}
    modes = {"enabled_network_modes": ["host"]}
    refused(
        terraform,
        [
            ("node_pool", {"name": "a", "node_identity_ttl": "1h"}, "needs Nomad 1.11 or later"),
            ("namespace", {"name": "a", "capabilities": modes}, "needs Nomad 1.8.4 or later"),
            ("namespace", {"name": "a", "vault_config": {}}, "runs 1.6.3+ent"),
            ("quota_specification", {"name": "a", "limits": storage}, "storage needs Nomad 1.10"),
            ("sentinel_policy", POLICY | {"name": "a", "scope": "submit-csi-volume"}, "1.10.4"),
        ],
    )
