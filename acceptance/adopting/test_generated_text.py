"""Any text comes back from `-generate-config-out` as a configuration that only imports."""

import json
import random
from itertools import product

import pytest

from acceptance.adopting.cluster import parsed
from acceptance.adopting.test_text import PIECES
from acceptance.support import UPDATE
from acceptance.support.jobspecs import idle

RULES = json.dumps({"node": {"policy": "read"}, "agent": {"policy": "read"}}, indent=2)
TWO_OF_A_KEY = '{"namespace": {"a": {"policy": "read"}}, "namespace": {"b": {"policy": "read"}}}'
SIGNS = ["".join(signs) for length in range(1, 5) for signs in product("$%{", repeat=length)]
SCALARS = ["1.0", "1e3", "-0", "0.1", "12345678901234567890123", "true", "null", '"<\\u00e9>"']


def texts(chance, count):
    """Yield plain texts and JSON in any spelling, each short enough for a description."""

    def plain():
        return "".join(chance.choices(PIECES, k=chance.randrange(6)))

    def spaced(token):
        return chance.choice(["", " ", "\n  ", "\t", "\r\n"]) + token

    def value(depth):
        if not depth:
            return chance.choice([*SCALARS, json.dumps(plain(), ensure_ascii=False)])
        items = [spaced(value(chance.randrange(depth))) for _ in range(chance.randrange(3))]
        members = (f'"{key}":{item}' for key, item in zip(("z", "${a}"), items, strict=False))
        return chance.choice([f"[{','.join(items)}]", f"{{{','.join(members)}}}"])

    for _ in range(count):
        yield plain() if chance.random() < 0.2 else spaced(value(chance.randrange(3))) + spaced("")


def import_all(terraform, imports):
    terraform.write(
        "".join(f'import {{\nto = {to}\nid = "{id}"\n}}\n' for to, id in imports.items())
    )
    run = terraform.plan("-generate-config-out=generated.tf")
    assert run.actions == {}
    terraform.apply({})
    return terraform.folder / "generated.tf"


@pytest.mark.both_clis
def test_any_text_in_any_place_only_imports(terraform, nomad, name):
    chance, imports = random.Random(22), {}
    for number, text in enumerate(texts(chance, 30)):
        meta = {"a": text, f"k{text}": "v"} | {f"k{signs}": signs for signs in SIGNS if not number}
        body = {"Name": f"{name}-{number}", "Description": text, "Meta": meta}
        nomad.put("/v1/namespace", body=body)
        imports[f"nomad_namespace.n{number}"] = body["Name"]
    policy = {"Name": name, "Rules": RULES, "Description": "[1, 2]"}
    scope = {"Namespace": "default", "JobID": "[1.0]"}
    nomad.put("/v1/acl/policy/{}", name, body=policy | {"JobACL": scope})
    job = parsed(nomad, idle(name)) | {"Meta": {"text": "<${a}>"}}
    nomad.put("/v1/jobs", body={"Job": job})
    imports |= {"nomad_acl_policy.p": name, "nomad_job.j": name}
    generated = import_all(terraform, imports)
    assert generated.read_text().count("jsonencode(") > 15

    # An update of something else leaves the text alone, and an edit of the text is made.
    text = generated.read_text()
    generated.write_text(text.replace("jsonencode([1, 2])", '"[1,  2]"'))
    terraform.apply({"nomad_acl_policy.p": UPDATE})
    stored = nomad.get("/v1/acl/policy/{}", name)
    assert (stored["Rules"], stored["Description"]) == (RULES, "[1,  2]")


@pytest.mark.parametrize("cli_name", ["terraform"])  # OpenTofu does not ask the provider
def test_json_that_jsonencode_would_damage_is_written_as_text(terraform, nomad, name):
    nomad.put("/v1/acl/policy/{}", name, body={"Name": name, "Rules": TWO_OF_A_KEY})
    accent = parsed(nomad, idle(f"{name}-accent")) | {"Meta": {"text": "e\u0301"}}
    nomad.put("/v1/jobs", body={"Job": accent})
    # In HCL's JSON syntax, the order of the keys is the order of the tasks.
    task = {"driver": "raw_exec", "config": {"command": "/bin/true"}}
    group = {"count": 0, "task": {"z": task, "a": task}}
    source = json.dumps({"job": {name: {"group": {"g": group}}}}, indent=2)
    submission = {"Source": source, "Format": "hcl2"}
    nomad.put("/v1/jobs", body={"Job": parsed(nomad, source), "Submission": submission})
    imports = {"nomad_acl_policy.p": name, "nomad_job.j": name, "nomad_job.a": accent["ID"]}
    assert "jsonencode(" not in import_all(terraform, imports).read_text()
