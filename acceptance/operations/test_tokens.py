"""The rules that each operation's page gives are enough for it."""

import json
import re

import pytest

from acceptance.operations import actions
from acceptance.support.jobspecs import env, jobspec
from tools import ROOT
from tools.dev_agent import wait_for

PERIODIC = 'periodic {\ncron = "0 3 1 1 *"\n}'


PAGES = (
    "actions/job_dispatch",
    "actions/job_periodic_force",
    "actions/job_restart",
    "actions/job_promote",
    "resources/node_drain",
)


def documented_rules():
    for page in PAGES:
        text = (ROOT / f"docs/{page}.md").read_text()
        # The first sentence, or a section of that name up to its aside on older versions.
        found = re.search(r"The token needs [^.]*|## What the token needs[^(]*", text)[0]
        capabilities = json.dumps(re.findall(r"`([a-z]+-[a-z]+)`", found))
        blocks = re.findall(r"`(\w+ \{.*?\})`", found)
        rules = [f'namespace "*" {{ capabilities = {capabilities} }}', *blocks]
        yield f"nomad_{page.partition('/')[2]}", "\n".join(rules)


@pytest.mark.usefixtures("needs_actions")
def test_each_action_works_with_its_rules_in_another_namespace(terraform, cluster):
    cluster.put("/v1/namespace", body={"Name": "apps"})
    drained, kept = cluster.nodes
    node = f'attribute = "${{node.unique.id}}"\nvalue = "{kept}"'
    where = f'namespace = "apps"\nconstraint {{\n{node}\n}}'

    def settle(job_id):
        return wait_for(
            lambda: cluster.get("/v1/job/{}", job_id, namespace="apps")["Stable"], job_id
        )

    for job_id, block in (("dispatch", "parameterized {}"), ("periodic_force", PERIODIC)):
        cluster.run_job(jobspec(job_id, type="batch", script="true", job=f"{where}\n{block}"))
    cluster.run_job(jobspec("restart", job=where))
    cluster.run_job(jobspec("promote", job=where))
    settle("restart")
    settle("promote")
    cluster.run_job(jobspec("promote", job=where, update="canary = 1", task=env("new")))

    addresses = []
    for type_name, rules in documented_rules():
        block = {"provider": {"nomad": {"alias": type_name, "secret_id": cluster.new_token(rules)}}}
        terraform.write(json.dumps(block), f"{type_name}.tf.json")
        job = {"job_id": type_name.removeprefix("nomad_job_"), "namespace": "apps"}
        config = {"node_id": drained} if type_name == "nomad_node_drain" else job
        terraform.declare("action", type_name, "this", provider=f"nomad.{type_name}", config=config)
        addresses.append(f"action.{type_name}.this")
    actions.trigger(terraform, *addresses)
    said = actions.progress(terraform.try_apply().succeeded())
    endings = ("has completed", "runs again", "Promoted the canaries", "is empty")
    assert [said.count(words) for words in endings] == [2, 1, 1, 1], said
