"""A takeover repeats the job's last datacenter, which must show nowhere."""

from acceptance.support.jobspecs import idle


def test_it_is_written_as_its_author_did(jobs, terraform, nomad, namespace, export, adopt):
    texts = {
        key: idle(jobs.id(key), job=f'namespace = "{namespace}"\n{line}')
        for key, line in {"named": 'datacenters = ["a", "dc1"]', "any": ""}.items()
    }
    for key, text in texts.items():
        nomad.run_job(text)
        jobs.declare(key, text)
    jobs.create()
    live = [nomad.get("/v1/job/{}", jobs.id(key), namespace=namespace) for key in texts]
    assert [job["Datacenters"] for job in live] == [["a", "dc1", "dc1"], ["*", "*"]]

    module, apply_imports = adopt
    export(nomad, "module", "--source=hashicorp/nomad", "--namespace", namespace)
    assert {path.read_text() for path in module.folder.glob("jobs/**/*.hcl")} == {*texts.values()}
    apply_imports()
    module.assert_settled()

    for key in texts:
        terraform.run("state", "rm", f"nomad_job.{key}").succeeded()
        jobs.remove(key)
    block = 'import {{\nto = nomad_job.{}\nid = "{}@{}"\n}}\n'
    terraform.write("".join(block.format(key, jobs.id(key), namespace) for key in texts))
    terraform.plan("-generate-config-out=generated.tf")
    planned = terraform.planned()
    for key, text in texts.items():
        change = planned[f"nomad_job.{key}"]
        assert (change["actions"], change["after"]["jobspec"]) == (["no-op"], text)
