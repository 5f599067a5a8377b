"""A stored job as the JSON that a person would have written."""

import json

import pytest

from nomad_provider.jobspec.parsing.defaults import with_defaults
from nomad_provider.jobspec.stored.readable import without_defaults
from tests.jobspec.documents import DEFAULTS, group_of, job, task_of


def written(*parts, **fields):
    return {k: v for k, v in job(*parts, **fields).items() if k != "Name"}


def stored_from(document):
    stored = with_defaults(document, DEFAULTS) | {"Version": 4, "Status": "running"}
    stored["Update"] = {"MaxParallel": stored["Update"]["MaxParallel"]}
    return {"Priority": 50, **stored}


def text_of(stored):
    return without_defaults(None, stored, DEFAULTS)  # the usual region and pool need no cluster


@pytest.mark.parametrize(
    "document",
    [
        written(),
        written(Type="batch", Priority=70, Meta={"owner": ""}),
        written({"Driver": "docker", "Config": {"ports": [80], "share": 0.5, "init": False}}),
        written({"Resources": {"MemoryMB": 64}}),
        written({"Vault": {}}),
        written({"Vault": {"Env": False}}),
        written({"Templates": [{"DestPath": "a", "EmbeddedTmpl": "b", "Perms": "0600"}]}),
        written({"Identities": [{"Name": "vault_default", "Audience": ["mine"]}]}),
        written(group={"Count": 0}),
        written(group={"RestartPolicy": {"Attempts": 0}}),  # which the task inherits
        written(group={"Constraints": [{"LTarget": "${meta.a}", "Operand": "is_set"}]}),
        written(group={"Scaling": {"Max": 5}}),
        written(group={"Services": [{"Name": "in", "Connect": {"Gateway": {"Mesh": {}}}}]}),
    ],
)
def test_it_gives_back_what_the_author_wrote(document):
    assert json.loads(text_of(stored_from(document))) == document


def test_what_nomad_added_is_left_out():
    services = [{"Name": "api", "Connect": {"SidecarService": {}}}]
    document = written(group={"Services": services, "Networks": [{"Mode": "bridge"}]})
    group = group_of(stored := stored_from(document))
    group["Tasks"].append(task_of(stored) | {"Name": "envoy", "Kind": "connect-proxy:api"})
    group["Networks"][0]["DynamicPorts"] = [{"Label": "connect-proxy-api", "To": -1}]
    group["Constraints"] = [
        {"LTarget": "${attr.consul.version}", "Operand": "semver", "RTarget": ">= 1.8.0"}
    ]
    assert json.loads(text_of(stored)) == document


@pytest.mark.parametrize(("value", "spelling"), [("\u00e9", '"\u00e9"'), ("e\u0301", r'"e\u0301"')])
def test_only_an_accent_that_terraform_would_compose_is_escaped(value, spelling):
    assert spelling in text_of(stored_from(written(Meta={"name": value})))
