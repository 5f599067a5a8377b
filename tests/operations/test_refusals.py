import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Report
from nomad_provider.lifecycle.validate import validate
from nomad_provider.operations import refusals
from nomad_schemas.core import UNKNOWN
from nomad_schemas.operations.jobs import Promote, Restart
from nomad_schemas.operations.launches import Dispatch, PeriodicForce

CHECKS = {
    Dispatch: refusals.of_dispatch,
    PeriodicForce: refusals.of_periodic_force,
    Promote: refusals.of_promote,
    Restart: refusals.of_restart,
}


def job(type="service", **more):
    groups = [{"Name": name, "Tasks": [{"Name": f"{name}-task"}]} for name in ("a", "b")]
    plain = {"Periodic": None, "ParameterizedJob": None, "Dispatched": False, "Stop": False}
    return {"ID": "web", "Type": type, "TaskGroups": groups, **plain, **more}


def parameterized(payload="optional", required=(), **more):
    rules = {"Payload": payload, "MetaRequired": required, "MetaOptional": ["may"]}
    return job("batch", ParameterizedJob=rules, **more)


ON = {"Enabled": True}


@pytest.mark.parametrize(
    ("model", "document", "arguments", "refused"),
    [
        (Dispatch, parameterized(), {}, None),
        (Dispatch, job(), {}, "job_id"),
        (Dispatch, parameterized(Dispatched=True), {}, "job_id"),
        (Dispatch, parameterized(Stop=True), {}, "job_id"),
        (Dispatch, parameterized(required=["must"]), {"meta": {"must": "", "may": "x"}}, None),
        (Dispatch, parameterized(required=["must"]), {"meta": {"must": None}}, "meta"),
        (Dispatch, parameterized(required=["must"]), {"meta": {"must": UNKNOWN}}, None),
        (Dispatch, parameterized(required=["must"]), {"meta": UNKNOWN}, None),
        (Dispatch, parameterized(), {"meta": {"other": "x"}}, "meta"),
        (Dispatch, parameterized(), {"meta": {"other": UNKNOWN, "null": None}}, None),
        (Dispatch, parameterized("required"), {"payload": ""}, "payload"),
        (Dispatch, parameterized("forbidden"), {"payload": "x"}, "payload"),
        (Dispatch, parameterized("forbidden"), {"payload": UNKNOWN}, None),
        (Dispatch, parameterized("required"), {"payload_wo": "x"}, None),
        (Dispatch, parameterized("required"), {"payload_wo": UNKNOWN}, None),
        (Dispatch, parameterized("forbidden"), {"payload_wo": "x"}, "payload_wo"),
        (PeriodicForce, job(Periodic=ON), {}, None),
        (PeriodicForce, job(), {}, "job_id"),
        (PeriodicForce, job(Periodic={"Enabled": False}), {}, "job_id"),
        (PeriodicForce, job(Periodic=ON, Stop=True), {}, "job_id"),
        (PeriodicForce, parameterized(Periodic=ON), {}, "job_id"),
        (PeriodicForce, parameterized(Periodic=ON, Dispatched=True), {}, None),
        (Promote, job(), {"groups": ["a", UNKNOWN]}, None),
        (Promote, job(), {"groups": ["c"]}, "groups"),
        (Promote, job("batch"), {}, "job_id"),
        (Restart, job(), {"groups": UNKNOWN, "tasks": ["b-task"]}, None),
        (Restart, job(), {"groups": ["a"], "tasks": ["b-task"]}, "tasks"),
        (Restart, job(), {"tasks": ["a-task"], "reschedule": True}, "tasks"),
        (Restart, job(), {"tasks": ["a-task"], "reschedule": False}, None),
        (Restart, parameterized(), {}, "job_id"),
        (Restart, job("sysbatch"), {"reschedule": True}, "reschedule"),
    ],
)
def test_a_job_that_does_not_fit_names_the_argument(model, document, arguments, refused):
    try:
        CHECKS[model](document, model(job_id="web", **arguments))
        path = (None,)
    except ProviderError as error:
        path = error.path
    assert path == (refused,)


@pytest.mark.parametrize(
    ("model", "arguments", "refused"),
    [
        (Dispatch, {"payload": "é" * 8192}, []),
        (Dispatch, {"payload": "é" * 8193}, ["payload"]),
        (Dispatch, {"payload_wo": "é" * 8193}, ["payload_wo"]),
        (Dispatch, {"payload": "a", "payload_wo": "b"}, ["payload_wo"]),
        (Dispatch, {"priority": 0, "id_prefix": "two words"}, ["priority", "id_prefix"]),
        (Dispatch, {"timeout": "0s"}, ["timeout"]),
        (Dispatch, {"timeout": "soon"}, ["timeout"]),
        (Dispatch, {"namespace": "*"}, ["namespace"]),
        (Restart, {"groups": []}, ["groups"]),
        (Restart, {"batch_size": 0, "batch_wait": "-1s"}, ["batch_size", "batch_wait"]),
    ],
)
def test_what_needs_no_cluster_is_refused_in_validation(model, arguments, refused):
    report = Report()
    validate(model(job_id="web", **arguments), report)
    assert [diagnostic.path[0] for diagnostic in report.diagnostics()] == refused
