from acceptance.support import UPDATE
from acceptance.support.jobspecs import NOWHERE, env, jobspec


def test_a_changed_job_is_explained_without_values(jobs, terraform, nomad):
    changes = {
        "restart": ({}, {"task": env("hush")}),
        "inplace": ({"count": 2}, {"count": 2, "update": "max_parallel = 3"}),
        "canary": ({"update": "canary = 1"}, {"update": "canary = 1", "task": env("hush")}),
        "large": ({}, {"memory": 999_999}),
        "nowhere": ({}, {"group": NOWHERE}),
    }
    for key, (before, _) in changes.items():
        jobs.declare(key, jobspec(jobs.id(key), **before), detach=False)
    assert jobs.create().warnings == ""
    for key, (_, after) in changes.items():
        jobs.change(key, jobspec=jobspec(jobs.id(key), **after))
    updates = dict.fromkeys(changes, UPDATE)

    def warnings():
        told = jobs.plan(**updates).warnings.split("What applying job ")[1:]
        assert len(told) == len(changes)
        assert "hush" not in "".join(told)
        return {key: next(text for text in told if jobs.id(key) in text) for key in changes}

    told = warnings()
    assert 'group "main" > task "app" > Env > VALUE (added)' in told["restart"]
    assert "1 to restart" in told["restart"]
    assert "2 to update in place" in told["inplace"]
    assert 'Nomad warns: Group "main" has warnings: Update max parallel' in told["inplace"]
    assert "1 to start as canaries" in told["canary"]
    assert "memory is exhausted on 1 node" in told["large"]
    assert "${attr.kernel.name}" in told["nowhere"]

    terraform.environment["NOMAD_TOKEN"] = nomad.new_token('namespace "*" { policy = "read" }')
    told = warnings()
    assert "VALUE" in told["restart"]
    assert "to restart" not in told["restart"]

    terraform.use(nomad)
    terraform.declare("provider", "nomad", explain_job_changes=False)
    assert jobs.plan(**updates).warnings == ""
