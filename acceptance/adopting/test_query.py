"""`terraform query`, and the configuration that Terraform generates."""

import re

import pytest

from acceptance.adopting import reading
from acceptance.adopting.cluster import SECRET, indexes
from nomad_provider.commands.export.hcl import quoted
from nomad_provider.listing import LISTS
from tools.docs.lists import list_example
from tools.fault_proxy import FaultProxy

ENTERPRISE = ("nomad_quota_specification", "nomad_sentinel_policy")
#: Their generated configuration has to be completed by hand.
WITH_VARIABLES = ("csi-hostpath", "filed", "flagged", "fragile", "scaled")


@pytest.fixture
def terraform(terraform, cluster):
    """It applies nothing, so its teardown destroys nothing."""
    terraform.use(cluster)
    return terraform


def block(type_name, name, limit=100, **config):
    arguments = "".join(f"{key} = {value}\n" for key, value in config.items())
    return (
        f'list "{type_name}" "{name}" {{\nprovider = nomad\nlimit = {limit}\n'
        f"config {{\n{arguments}}}\n}}\n"
    )


def found(run):
    """Return each list's results by its name."""
    results = {}
    for event in run.events:
        if result := event.get("list_resource_found"):
            results.setdefault(result["address"].rpartition(".")[2], []).append(result)
    return results


def assert_only_imports(terraform, count):
    planned = terraform.planned()
    assert {a: c["actions"] for a, c in planned.items() if c["actions"] != ["no-op"]} == {}
    assert sum("importing" in change for change in planned.values()) == count


def test_a_query_of_every_type_generates_what_only_imports(terraform, cluster):
    before = indexes(cluster)
    types = [name for name in LISTS if name not in ENTERPRISE]
    lists = [list_example(name).replace('"found"', f'"{name}"') for name in types]
    others = " and ".join(f'ID != "{job_id}"' for job_id in WITH_VARIABLES)
    lists.append(block("nomad_job", "others", namespace='"default"', filter=quoted(others)))
    terraform.write("".join(lists), "all.tfquery.hcl")
    run = terraform.run("query", "-json", "-generate-config-out=generated.tf").succeeded()
    results = found(run)
    assert results.keys() == {*types, "others"}
    assert "Fill in items or items_wo" in run.warnings
    generated = (terraform.folder / "generated.tf").read_text()
    for text in (run.output, generated):
        assert SECRET not in text
        assert cluster.token not in text
    assert not re.search("(?m)^  (detach|deletion_protection|id) ", generated)
    assert_only_imports(terraform, sum(map(len, results.values())))
    assert indexes(cluster) == before


def test_lists_are_narrowed_by_nomad_and_read_no_further_than_the_limit(terraform, cluster):
    lists = [
        block("nomad_job", "everywhere", prefix='"web"'),
        block("nomad_job", "dead", filter='"Stop == true"'),
        block("nomad_job", "few", limit=2, prefix='"api"'),
        block("nomad_namespace", "namespaces"),
        block("nomad_dynamic_host_volume", "made"),
    ]
    terraform.write("".join(lists), "some.tfquery.hcl")
    with FaultProxy(cluster) as proxy:
        terraform.use(proxy)
        results = found(terraform.run("query", "-json").succeeded())
    terraform.use(cluster)
    assert {name: [r["display_name"] for r in rs] for name, rs in results.items()} == {
        "everywhere": ["web@default", "web@team"],
        "dead": ["stopped@default"],
        "few": ["api.v2@default", "api/v2@default"],
        "namespaces": ["team", "team-b"],
        "made": ["scratch@team"],
    }
    assert results["everywhere"][1]["identity"] == {"id": "web", "namespace": "team"}
    assert len(proxy.requests) == len(lists)
    assert sorted(r.query["per_page"] for r in proxy.seen("GET /v1/jobs")) == ["100", "100", "2"]

    accessor = cluster.get("/v1/acl/token/self")["AccessorID"]
    prefixes = {"odd": accessor[:3].upper(), "dashed": accessor[:10], "no_digits": "xyz"}
    lists = [block("nomad_acl_token", name, prefix=f'"{p}"') for name, p in prefixes.items()]
    # No other list may fail on a prefix that is neither whole bytes nor digits.
    others = [name for name in LISTS if LISTS[name].prefix and name not in ENTERPRISE]
    lists += [block(name, name, prefix='"0-x"') for name in others]
    terraform.write("".join(lists), "some.tfquery.hcl")
    results = found(terraform.run("query", "-json").succeeded())
    assert {name: [r["identity"] for r in rs] for name, rs in results.items()} == {
        name: [{"accessor_id": accessor}] for name in ("odd", "dashed")
    }

    terraform.write(block("nomad_job", "bad", filter='"Stop =="'), "some.tfquery.hcl")
    terraform.run("query", "-json").failed("filter")
    terraform.write(block("nomad_job", "bad", namespace='"a b"'), "some.tfquery.hcl")
    terraform.run("query", "-json").failed("namespace must be")


@pytest.mark.both_clis
def test_a_plan_generates_what_only_imports(terraform, cluster, export, tmp_path):
    export(cluster, "module", "--with-variables")
    imports = reading.imports(tmp_path / "module/imports.tf")
    for job_id in WITH_VARIABLES:
        del imports[f"nomad_job.{job_id}"]
    imports |= {
        "nomad_acl_token.root": cluster.get("/v1/acl/token/self")["AccessorID"],
        "nomad_csi_volume.data": "data[0]@team",
        "nomad_external_volume.data": "data[0]@team",
        "nomad_volume.data": "data[0]@team",
        "nomad_node_meta.node": f"{cluster.node_id}/connect.log_level",
        "nomad_scheduler_config.global": "nomad-scheduler-configuration-global",
    }
    terraform.write(
        "".join(f"import {{\nto = {to}\nid = {quoted(id)}\n}}\n" for to, id in imports.items())
    )
    run = terraform.plan("-generate-config-out=generated.tf")
    assert run.actions == {}
    assert "Fill in items or items_wo" in run.warnings
    assert SECRET not in (terraform.folder / "generated.tf").read_text()
    assert_only_imports(terraform, len(imports))
