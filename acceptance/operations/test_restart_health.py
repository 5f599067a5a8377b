"""A restart succeeds only if the service is healthy afterwards."""

from contextlib import ExitStack

import pytest

from acceptance.operations import actions
from acceptance.operations.test_restart_and_promote import RESTART, running
from acceptance.operations.web import (
    QUICK_MOVES,
    answers,
    await_healthy,
    on_node,
    reading_the_secret,
    web,
)
from acceptance.support import CREATE
from acceptance.support.jobspecs import NO_RETRIES, jobspec
from tools.dev_agent import wait_for
from tools.dev_agent.second_client import kill_client, second_client
from tools.fault_proxy import ALWAYS, LOSE_REPLY, Answer

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_actions")]
IMPATIENT = 'update {\nmin_healthy_time = "1s"\nhealthy_deadline = "15s"\n}\n'
SLOW_RETRIES = 'restart {\nattempts = 5\ninterval = "2h"\ndelay = "%s"\n}'


def set_secret(cluster, password):
    cluster.put("/v1/var/nomad/jobs", body={"Items": {"password": password}})


def restart_each(terraform, **arguments_by_job):
    addresses = [
        actions.declare(terraform, RESTART, name, job_id=name, **arguments)
        for name, arguments in arguments_by_job.items()
    ]
    actions.trigger(terraform, *addresses)
    return terraform.try_apply()


def test_a_failing_check_stops_the_restart_at_its_first_batch(terraform, cluster, tmp_path):
    set_secret(cluster, "right")
    killer = 'check_restart {\nlimit = 2\ngrace = "3s"\n}'
    parts = {"count": 2, "task": reading_the_secret(), "group": IMPATIENT}
    rerendering = parts | {"group": IMPATIENT + "restart {\nrender_templates = true\n}"}
    cluster.run_job(web("moved", tmp_path, **parts))
    cluster.run_job(web("stays", tmp_path, **rerendering))
    cluster.run_job(
        web(
            "killed",
            tmp_path,
            check=killer,
            **rerendering | {"group": "restart {\nrender_templates = true\n}"},
        )
    )
    cluster.run_job(web("system", tmp_path, type="system", **parts | {"count": 1}))
    names = ("moved", "stays", "killed", "system")
    for name in names:
        await_healthy(cluster, name, 2)
    set_secret(cluster, "wrong")
    moves = {"reschedule": True}
    run = restart_each(terraform, moved=moves, stays={}, killed={}, system=moves).failed()
    assert run.errors.count("1 of 2 allocations were left alone") == 4, run.errors
    assert run.errors.count("fails (HTTP status 500)") == 4, run.errors
    assert 'healthcheck: check "alive" unhealthy' in run.errors
    assert "exit code" not in run.errors
    for name in names:
        assert answers(cluster, name) == ["right"]

    # The next try begins with the broken allocation, so the healthy one serves on.
    terraform.try_apply("-invoke=action.nomad_job_restart.moved").failed("1 of 2 allocations")
    assert answers(cluster, "moved") == ["right"]


def test_consuls_checks_stop_a_restart_with_default_settings(terraform, cluster, tmp_path):
    set_secret(cluster, "right")
    group = "restart {\nrender_templates = true\n}\n" + QUICK_MOVES % "10s"
    parts = {"provider": "consul", "task": reading_the_secret(), "group": group}
    cluster.run_job(web("web", tmp_path, count=3, **parts))
    await_healthy(cluster, "web", 3)
    before = running(cluster, "web")
    actions.invoke(terraform, RESTART, job_id="web", reschedule=False).failed("Consul")
    assert running(cluster, "web") == before

    set_secret(cluster, "wrong")
    for _ in range(2):  # the second try begins with the broken allocation
        run = actions.invoke(terraform, RESTART, job_id="web")
        run.failed("Consul checks", "2 of 3 allocations were left alone")
        assert cluster.consul_statuses("web") == ["critical", "passing", "passing"]
    set_secret(cluster, "right again")
    assert actions.invoke(terraform, RESTART, job_id="web").succeeded().warnings == ""
    assert cluster.consul_statuses("web") == ["passing"] * 3


def test_a_replacement_has_to_last_for_the_update_blocks_time(terraform, cluster, tmp_path):
    script = f"test -e {tmp_path}/broken && sleep 5 && exit 7; exec sleep 3600"
    rules = 'update {\nmax_parallel = 0\nmin_healthy_time = "30s"\n}\n' + QUICK_MOVES % "1m"
    cluster.run_job(jobspec("web", count=2, script=script, group=rules))
    wait_for(lambda: len(running(cluster, "web")) == 2, "the tasks")
    (tmp_path / "broken").touch()
    run = actions.invoke(terraform, RESTART, job_id="web", reschedule=True)
    run.failed("exit code 7", "1 of 2 allocations were left alone")


def test_a_restart_fails_if_the_node_dies(terraform, cluster, tmp_path):
    with second_client(cluster.agent, name="mortal") as node, ExitStack() as cleanup:
        group = on_node(node) + 'update {\nmax_parallel = 0\nmin_healthy_time = "12s"\n}\n'
        cluster.run_job(web("checked", tmp_path, group=group))
        cluster.run_job(jobspec("plain", group=group))
        names = ("checked", "plain")
        wait_for(lambda: all(running(cluster, name) for name in names), "the tasks")
        each = (actions.declare(terraform, RESTART, n, job_id=n, timeout="20s") for n in names)
        actions.trigger(terraform, *each)
        process = terraform.start("apply", "-json", "-auto-approve")
        wait_for(lambda: all(any(running(cluster, n).values()) for n in names), "the restarts")
        wait_for(lambda: answers(cluster, "checked"), "the service")
        seen = len(cluster.seen("GET .*/checks"))
        wait_for(lambda: len(cluster.seen("GET .*/checks")) > seen + 3, "passing checks")
        kill_client(cluster.agent, node)
        cleanup.callback(cluster.put, "/v1/node/{}/purge", node)
        run = terraform.finish(process).failed()
    assert run.errors.count("its node does not answer") == 2, run.errors


def test_what_cannot_be_seen_or_finished_is_refused_first(terraform, cluster, tmp_path):
    cluster.run_job(jobspec("system", type="system"))
    wait_for(lambda: len(running(cluster, "system")) == 2, "the tasks")
    wait_for(lambda: cluster.get("/v1/job/system")["Stable"], "the deployment")
    before = running(cluster, "system")
    hidden = cluster.inject(Answer(404, "no route"), "GET /v1/client/.*", times=ALWAYS)
    actions.invoke(terraform, RESTART, job_id="system", timeout="20s").failed("does not answer")
    hidden.times = 0
    rules = 'namespace "*" { capabilities = ["read-job", "alloc-lifecycle"] }'
    terraform.environment["NOMAD_TOKEN"] = cluster.new_token(rules)
    actions.invoke(terraform, RESTART, job_id="system", reschedule=True).failed("submit-job")
    assert running(cluster, "system") == before


def test_each_task_has_the_new_secret_unless_told_to_stay(terraform, cluster, tmp_path):
    set_secret(cluster, "old")
    rerender = "restart {\nrender_templates = true\n}"
    jobs = {
        "file": {"task": reading_the_secret()},
        "env": {"task": reading_the_secret(env=True)},
        "file-again": {"task": reading_the_secret(), "group": rerender},
        "env-again": {"task": reading_the_secret(env=True), "group": rerender},
        "stale": {"task": reading_the_secret(env=True)},
    }
    for name, parts in jobs.items():
        cluster.run_job(web(name, tmp_path, **parts))
    for name in jobs:
        await_healthy(cluster, name, 1)
    set_secret(cluster, "new")
    before = {name: running(cluster, name).keys() for name in jobs}
    actions.invoke(terraform, RESTART, job_id="stale", tasks=["app"]).failed("reschedule = false")
    arguments = {name: {} for name in jobs} | {"stale": {"tasks": ["app"], "reschedule": False}}
    run = restart_each(terraform, **arguments).succeeded()
    found = {name: answers(cluster, name) for name in jobs}
    assert found == {**{name: ["new"] for name in jobs}, "stale": ["old"]}
    assert [n for n in jobs if running(cluster, n).keys() != before[n]] == ["file", "env"]
    assert run.warnings.count("old secret") == 1


def test_allocations_that_are_down_are_started_or_named(terraform, cluster, tmp_path):
    script = f"until test -e {tmp_path}/broken; do sleep 0.1; done; exit 3"
    gives_up = 'restart {\nattempts = 0\nmode = "fail"\n}\n'
    later = gives_up + 'reschedule {\ndelay = "1h"\ndelay_function = "constant"\n}'
    groups = {
        "crashed": SLOW_RETRIES % "10m",
        "waited": SLOW_RETRIES % "15s",
        "failed": later,
        "unmoved": later,
        "forbidden": NO_RETRIES,
    }
    for name, group in groups.items():
        cluster.run_job(jobspec(name, script=script, group=group))
    for name in groups:
        await_healthy(cluster, name, 1)
    (tmp_path / "broken").touch()
    wait_for(lambda: not any(running(cluster, name) for name in groups), "the crashes")
    (tmp_path / "broken").unlink()
    arguments = {name: {"reschedule": name not in ("waited", "unmoved")} for name in groups}
    arguments["failed"] = {}
    run = restart_each(terraform, **arguments).failed(
        "Remove reschedule = false", "forbids", "exit code 3"
    )
    for name in groups:
        is_up = name in ("crashed", "waited", "failed")
        assert bool(running(cluster, name)) is is_up
        assert (f'Job "{name}" runs again' in actions.progress(run)) is is_up, run.errors


def test_a_finished_prestart_task_is_refused(terraform, cluster, tmp_path):
    init = jobspec(
        "init", script=f"echo >> {tmp_path}/runs", task='lifecycle {\nhook = "prestart"\n}'
    )
    init = init[init.index('task "app"') : init.rindex("  }")].replace('"app"', '"init"')
    cluster.run_job(jobspec("web", group=init))
    await_healthy(cluster, "web", 1)
    actions.invoke(terraform, RESTART, job_id="web", tasks=["init", "app"]).failed(
        '"init" has finished'
    )
    assert list(running(cluster, "web").values()) == [0]
    actions.invoke(terraform, RESTART, job_id="web").succeeded()
    assert (tmp_path / "runs").read_text() == "\n\n"


def test_a_restart_waits_for_a_deployment(terraform, cluster, tmp_path):
    (tmp_path / "broken").touch()
    cluster.run_job(web("web", tmp_path))
    wait_for(lambda: running(cluster, "web"), "the task")
    actions.invoke(terraform, RESTART, job_id="web", timeout="2s").failed("deployment has ended")
    invoke = f"-invoke={actions.declare(terraform, RESTART, job_id='web')}"
    process = terraform.start("apply", "-json", "-auto-approve", invoke)
    wait_for(lambda: "Waiting for a deployment" in process.stdout.readline(), "the wait")
    assert not cluster.seen("PUT .*/restart")
    (tmp_path / "broken").unlink()
    terraform.finish(process).succeeded()
    assert list(running(cluster, "web").values()) == [1]
    assert len(answers(cluster, "web")) == 1


def test_a_replacement_may_take_the_room_of_the_one_that_it_replaces(terraform, cluster):
    cluster.run_job(jobspec("web", count=2, memory=40_000, update="canary = 1"))
    await_healthy(cluster, "web", 2)
    actions.invoke(terraform, RESTART, job_id="web", reschedule=True).succeeded()
    assert len(cluster.seen("PUT .*/stop")) == 2


def test_a_replacement_that_cannot_be_placed_ends_the_restart(terraform, cluster):
    node = cluster.nodes[1]
    cluster.run_job(jobspec("web", count=2, group=on_node(node)))
    await_healthy(cluster, "web", 2)
    cluster.cli("node", "eligibility", "-disable", node)
    run = actions.invoke(terraform, RESTART, job_id="web", reschedule=True)
    run.failed("Nothing was restarted", "cannot be placed")
    assert len(running(cluster, "web")) == 2
    actions.invoke(terraform, RESTART, job_id="web", reschedule=False).succeeded()

    cluster.inject(Answer(403, "Permission denied"), "PUT .*/plan")
    run = actions.invoke(terraform, RESTART, job_id="web", reschedule=True)
    run.failed("not placed again", "cannot be placed", "1 of 2 allocations were left alone")
    assert len(running(cluster, "web")) == 1


def test_batch_jobs_are_restarted_once_despite_a_lost_reply(terraform, cluster):
    kinds = {"batch": 1, "sysbatch": 2}
    for kind in kinds:
        cluster.run_job(jobspec(kind, type=kind))
    cluster.run_job(jobspec("moved", type="batch"))
    wait_for(lambda: sum(len(running(cluster, name)) for name in (*kinds, "moved")) == 4, "tasks")
    before = running(cluster, "moved")
    lost = cluster.inject(LOSE_REPLY, "PUT .*/restart")
    restart_each(terraform, batch={}, sysbatch={}, moved={"reschedule": True}).succeeded()
    assert lost.hits == 1
    for kind, count in kinds.items():
        assert list(running(cluster, kind).values()) == [1] * count
    assert len(running(cluster, "moved").keys() - before) == 1


def test_a_restart_does_not_spread_a_system_jobs_failed_release(terraform, cluster, tmp_path):
    def text(secret):
        update = 'update {\nmin_healthy_time = "1s"\n}\n'
        return web("agent", tmp_path, type="system", secret=secret, group=update)

    def versions():
        return sorted(a["JobVersion"] for a in cluster.live_allocations("agent"))

    cluster.run_job(text("right"))
    await_healthy(cluster, "agent", 2)
    cluster.run_job(text("wrong"))
    wait_for(lambda: versions() == [0, 1], "the first node")
    cluster.cli("deployment", "fail", "-detach", cluster.get("/v1/job/agent/deployment")["ID"])
    actions.invoke(terraform, RESTART, job_id="agent", reschedule=True).failed("every node")
    assert not cluster.seen("PUT .*/(evaluate|stop)")
    assert answers(cluster, "agent") == ["right"]

    terraform.resource("nomad_job").apply(CREATE, jobspec=text("fixed"), detach=False)
    actions.invoke(terraform, RESTART, job_id="agent", reschedule=True).succeeded()


def test_a_system_job_is_not_replaced_on_a_node_that_takes_no_work(terraform, cluster, tmp_path):
    node, fails = cluster.nodes[1], 'restart {\nattempts = 0\nmode = "fail"\n}\n'
    script = f"until test -e {tmp_path}/${{node.unique.id}}; do sleep 0.1; done; exit 3"
    update = 'update {\nmin_healthy_time = "1s"\n}\n'
    cluster.run_job(jobspec("agent", type="system", script=script, group=update + fails))
    await_healthy(cluster, "agent", 2)
    before = running(cluster, "agent")
    cluster.cli("node", "eligibility", "-disable", node)
    run = actions.invoke(terraform, RESTART, job_id="agent", reschedule=True)
    run.failed('Node "second" is ineligible', "Nothing was restarted")
    assert running(cluster, "agent") == before

    (tmp_path / node).touch()
    wait_for(lambda: len(cluster.live_allocations("agent")) == 1, "the crash")
    run = actions.invoke(terraform, RESTART, job_id="agent").succeeded()
    assert "nodes are ineligible" in run.warnings
    assert list(running(cluster, "agent").values()) == [1]
