import copy
import json
from pathlib import Path

import pytest

from nomad_provider.jobspec.comparing.compare import changes, changes_between, dropped_paths
from nomad_provider.jobspec.stored.rendered import rendered

EVERYTHING = Path(__file__).with_name("everything.nomad.hcl").read_text()
NEWEST = Path(__file__).with_name("newest.nomad.hcl").read_text()
SIMPLE = """variable "id" {}
job "simple" {
  id = var.id
  datacenters = ["nowhere"]
  %s
  task "t" {
    driver = "docker"
    config { image = "t" }
  }
}"""
JOBSPECS = {
    "everything": EVERYTHING,
    "system": SIMPLE % 'type = "system"',
    "sysbatch": SIMPLE % 'type = "sysbatch"',
    "periodic": SIMPLE % 'type = "batch"\nperiodic { cron = "0 0 1 1 *" }',
    "parameterized": SIMPLE % 'type = "batch"\nparameterized {}',
    "no deployments": SIMPLE % "update { max_parallel = 0 }",
}
MESH, PLAIN = 'group "mesh"', 'group "plain"'


def differences(*jobs, **options):
    return [path for path, _ in changes(*jobs, **options)]


@pytest.fixture
def register(nomad, name):
    def stored(job):
        nomad.put("/v1/jobs", body={"Job": job})
        return nomad.get("/v1/job/{}", name)

    yield stored
    nomad.purge_job(name)


@pytest.mark.parametrize(
    "text",
    [
        *(pytest.param(text, id=kind, marks=pytest.mark.core) for kind, text in JOBSPECS.items()),
        pytest.param(NEWEST, id="newest"),
    ],
)
def test_what_nomad_adds_is_no_difference(parsed, plain, reader, register, name, text):
    job, canonical, *_ = parsed(text, variables={"id": name})
    without_defaults = plain(text, variables={"id": name})
    as_json = parsed(json.dumps(without_defaults), is_json=True)
    assert changes_between(as_json.canonical, canonical) == []
    stored = register(job)
    assert changes_between(register(without_defaults), stored) == []
    assert json.loads(rendered(stored)) == json.loads(rendered(canonical))
    dropped = ['group "app" > task "app" > scaling "vertical_cpu"'] if text == NEWEST else []
    assert dropped_paths(canonical, stored) == dropped
    assert changes_between(canonical, stored)
    assert differences(reader, canonical, stored) == []
    # What `nomad job inspect` prints is a jobspec too.
    inspected = parsed(json.dumps(stored), is_json=True)
    assert differences(reader, inspected.canonical, register(inspected.job)) == []


def test_a_field_that_nomad_ignores_is_no_difference(parsed, reader, register, name):
    task = {"name": "t", "driver": "docker", "config": {"image": "t"}, "Comment": "ignored"}
    text = json.dumps(
        {"id": name, "datacenters": ["x"], "taskGroups": [{"name": "g", "tasks": [task]}]}
    )
    job, canonical, *_ = parsed(text, is_json=True)
    assert differences(reader, canonical, stored := register(job)) == []
    assert dropped_paths(canonical, stored) == ['group "g" > task "t" > Comment']


def test_every_edit_is_a_difference(parsed, reader, register, name):
    job, canonical, *_ = parsed(EVERYTHING, variables={"id": name})
    edited = copy.deepcopy(job) | {"Meta": None, "NodePool": "all", "Priority": 60}
    mesh, plain = edited["TaskGroups"]
    app, worker = mesh["Tasks"][0], plain["Tasks"][0]
    mesh["Count"] = 3
    mesh["Constraints"], plain["Constraints"] = plain["Constraints"], None
    mesh["Networks"][0]["DynamicPorts"].append({"Label": "admin", "To": -1})
    mesh["Services"][0]["Tags"] = ["new"]
    mesh["Tasks"].append({"Name": "extra", "Driver": "docker", "Config": {"image": "extra"}})
    app.update(Env={"PORT": "81"}, Resources={"Cores": 2}, Templates=None)
    plain["Volumes"]["data"]["ReadOnly"] = True
    worker["Identity"] = None
    exempt = {f"{MESH} > Count", f'{MESH} > task "app" > Resources > Cores'}
    expected = {
        *("Meta > empty", "NodePool", "Priority"),
        f"{MESH} > Constraints[0]",
        f'{MESH} > Networks[0] > port "admin"',
        f'{MESH} > service "everything-api" > Tags',
        f'{MESH} > task "app" > Env > PORT',
        f'{MESH} > task "app" > template "local/text"',
        f'{MESH} > task "extra"',
        f"{PLAIN} > Constraints[0]",
        f"{PLAIN} > Volumes > data > ReadOnly",
        f'{PLAIN} > task "worker" > Identity',
    }
    stored = register(edited)
    assert set(differences(reader, canonical, stored)) == expected | exempt
    lenient = differences(reader, canonical, stored, ignore_counts=["mesh"], ignore_resources=True)
    assert set(lenient) == expected
