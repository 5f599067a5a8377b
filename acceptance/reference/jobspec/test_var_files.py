"""Variable files, and the source that is stored with a job, against Nomad's own tools."""

import json

import pytest

from nomad_provider.jobspec.hcl.heredocs import LONG
from nomad_provider.jobspec.source import Source
from nomad_provider.jobspec.stored.submission import recover, submission

JOBSPEC = """variable "id" { default = "j" }
variable "tag" { default = "latest" }
variable "text" { default = "" }
variable "big" { default = 0 }
variable "on" { default = false }
variable "ports" { type = list(number) }
variable "any" { default = null }

job "j" {
  id          = var.id
  datacenters = ["nowhere"]
  meta { values = jsonencode([var.tag, var.text, var.big, var.on, var.ports, var.any]) }
  task "t" {
    driver = "docker"
    config { image = "t" }
  }
}
"""
BASE = """# Shared by all.
tag   = "base" // a comment
ports = [
  80, # plain
  443,
]
any = [
{ a = 1 },
]
text = <<-EOT
  one $${x}
    two
  EOT
"""
PROD = 'on = true\ntag = "prod"'
JSON = """{
  "//": "a comment",
  "tag": "${not} %{evaluated} \\u00e9\\n",
  "big": 12345678901234567890.5,
  "any": {"for": [1e3, null, true], "${k}": {}}
}"""
CASES = {
    "one": ([BASE], {}),
    "long heredoc": ([BASE.replace("    two\n", "    two\n" * (LONG + 1))], {}),
    "later wins": ([BASE, PROD], {}),
    "earlier loses": ([PROD, "", BASE], {}),
    "JSON": ([BASE, JSON, PROD, JSON], {}),
    "vars win": ([BASE, JSON], {"tag": "flag", "ports": "[1,\n2]", "on": "true"}),
    "vars alone": ([], {"ports": "[1] # c", "text": "${a} %{b}\f\n", "on": "1 < 2", "any": '"s"'}),
}
every_case = pytest.mark.parametrize(("files", "values"), CASES.values(), ids=CASES)


@pytest.fixture
def as_flags(tmp_path):
    def write(files):
        for number, text in enumerate(files):
            (tmp_path / str(number)).write_text(text)
        return [f"-var-file={tmp_path / str(number)}" for number in range(len(files))]

    return write


@pytest.fixture
def stored(nomad, name):
    yield lambda: nomad.get("/v1/job/{}/submission", name, version=0)
    nomad.purge_job(name)


@every_case
def test_a_job_that_nomad_ran_is_matched_and_recovered(
    nomad, name, parsed, as_flags, stored, files, values
):
    values = {**values, "id": name}
    flags = [*as_flags(files), *(f"-var={key}={value}" for key, value in values.items())]
    nomad.cli("job", "run", "-detach", *flags, "-", input=JOBSPEC)
    expected = nomad.get("/v1/job/{}", name)["Meta"]
    windows = ["\ufeff" + text.replace("\n", "\r\n") for text in files]
    for texts in (files, windows):
        assert parsed(JOBSPEC, variables=values, var_files=texts).job["Meta"] == expected
    assert parsed(**recover(stored()).source._asdict()).job["Meta"] == expected


@every_case
def test_the_web_ui_can_start_what_we_store(nomad, name, parsed, stored, files, values):
    source = Source(JOBSPEC, variables={**values, "id": name}, var_files=tuple(files))
    job = parsed(**source._asdict()).job
    nomad.put("/v1/jobs", body={"Job": job, "Submission": submission(source)})
    kept = stored()
    flags = (f"{k}={json.dumps(v, ensure_ascii=False)}\n" for k, v in kept["VariableFlags"].items())
    request = {"JobHCL": kept["Source"], "Variables": "\n".join(flags) + kept["Variables"]}
    assert nomad.put("/v1/jobs/parse", body=request)["Meta"] == job["Meta"]
    assert recover(kept) == (source, False)


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ('\n\nports = "x"', "var_files[1], line 3: var.ports: Invalid value"),
        ("ports = [\n1,\nabs(2)]", "var_files[1], line 3: var.ports: Function calls not allowed"),
        ("\ntag = 1 +", "var_files[1], line 2: var.tag: "),
        ('{"ports": {"a": 1}}', "var_files[1]: var.ports: Invalid value"),
        ("\ntpyo = 1", 'var_files[1], line 2: The jobspec does not declare "tpyo"'),
    ],
)
def test_an_error_names_the_file(refused, by_cli, as_flags, text, start):
    files = [BASE, text, "on = true"]
    assert by_cli(JOBSPEC, *as_flags(files)) is None
    error = refused(JOBSPEC, var_files=files, variables={"big": "1"})
    assert (error.path, error.detail[: len(start)]) == (("hcl2", 0, "var_files", 1), start)
