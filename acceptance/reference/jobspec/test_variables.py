import json
import random

import pytest

VARS = ("hcl2", 0, "vars")
PIECES = [
    *"ab \"\\$%{}~#\n\t\r()[]=,'",
    "${",
    "$${",
    "%{",
    "%%{",
    "\r\n",
    "\\n",
    "<<E\n",
    "é",
    "😀",
    "\x01",
]
LITERAL = [
    "type = string",
    "",
    'default = "x"',
    'default = true ? "a" : "b"',
    "default = <<E\nx\nE",
]


def jobspec(declarations):
    blocks = "".join(f'variable "{name}" {{\n{body}\n}}\n' for name, body in declarations.items())
    meta = "".join(f"{name} = jsonencode(var.{name})\n" for name in declarations)
    return f'{blocks}job "j" {{\nmeta {{\n{meta}}}\n}}\n'


def random_case(rng):
    def text():
        return "".join(rng.choices(PIECES, k=rng.randrange(8)))

    def hcl(value):
        written = json.dumps(value, indent=rng.choice([None, 1]), ensure_ascii=False)
        return written.replace("$", "\\u0024").replace("%", "\\u0025") + rng.choice(["", " # c"])

    return rng.choice(
        [
            (rng.choice(LITERAL), text()),
            (rng.choice(LITERAL), text()),
            (rng.choice(["type = number", "default = -1"]), rng.choice(["7", "007", "1e3", "-.5"])),
            (rng.choice(["type = bool", "default = false"]), rng.choice(["true", '"1"', "1 > 2"])),
            ("type = list(string)", hcl([text() for _ in range(rng.randrange(3))])),
            ('default = ["a"]', hcl([text()])),
            ("type = map(object({\nn = number\n}))", hcl({text(): {"n": 1}})),
            ("default = null", hcl(rng.choice([text(), 3, [text()], None]))),
        ]
    )


@pytest.mark.core
@pytest.mark.parametrize("seed", range(2))
def test_values_mean_what_they_mean_to_the_cli(parsed, by_cli, seed):
    rng = random.Random(seed)
    cases = {f"v-{n}": random_case(rng) for n in range(200)}
    text = jobspec({name: declaration for name, (declaration, _) in cases.items()})
    values = {name: value for name, (_, value) in cases.items()}
    assert parsed(text, variables=values).job["Meta"] == by_cli(text, **values)["Meta"]


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        ("type = number", "1 + 1"),
        ("type = bool", "1"),
        ("type = list(string)", "a,b"),
        ("type = list(string)", '[upper("a")]'),
        ("type = list(string)", ""),
        ("type = list(string)", '[])\nother = ("x"'),
    ],
)
def test_what_the_cli_refuses_is_refused_by_name(refused, by_cli, declaration, value):
    text = jobspec(
        {"before": "type = list(string)", "culprit": declaration, "other": "default = 1"}
    )
    values = {"before": '[\n"a",\n"b"]', "culprit": value}
    assert by_cli(text, **values) is None
    error = refused(text, variables=values)
    assert (error.path, error.detail[:11]) == (VARS, "var.culprit")


@pytest.mark.parametrize(
    "text",
    [
        'variables {\ns = ""\nl = [1]\n}\njob "j" {\nmeta { out = "${var.s}${var.l[0]}" }\n}',
        json.dumps(
            {
                "variable": {"s": {}, "l": {"type": "list(number)"}},
                "job": {"j": {"type": "batch", "meta": {"out": "${var.s}${var.l[0]}"}}},
            }
        ),
    ],
    ids=["variables block", "JSON syntax"],
)
def test_other_ways_to_declare(parsed, text):
    job = parsed(text, variables={"s": "[1]"}, secret_variables={"l": "[2]"}).job
    assert job["Meta"] == {"out": "[1]2"}


def test_an_undeclared_variable_is_an_error(refused):
    error = refused('# variable "typo" {}\n' + jobspec({"a": ""}), variables={"a": "", "typo": ""})
    assert (error.path, error.summary) == (VARS, "Undefined variable")
    assert '"typo"' in error.detail


def test_a_missing_job_comes_before_the_variables(refused):
    assert refused("", variables={"a": "1"}).detail == "It has no job block."


def test_a_syntax_error_comes_before_the_variables(refused):
    error = refused('variable "a" {}\njob "j" {\n  type = "x\n}', variables={"a": "1"})
    assert (error.path, error.detail[:12]) == (("jobspec",), "input.hcl:3,")


@pytest.mark.parametrize(
    "use",
    [
        "priority = parseint(upper(var.key), 10)",
        "update { stagger = var.key }",
        'name = try(cidrhost(var.key, 1), var.key["x"])',
        'task "t" {\nconfig { x = cidrhost("a; ${var.key}", 1) }\n}',
    ],
)
def test_a_secret_is_never_quoted(refused, use):
    text = f'variable "key" {{}}\njob "j" {{\n{use}\n}}'
    shown = refused(text, variables={"key": "planted"}).detail
    assert ("(value not shown)" in shown, "planted" in shown.lower()) == (True, False)
    hidden = refused(text, secret_variables={"key": "planted"}).detail
    assert hidden.startswith("input.hcl:")
    assert "planted" not in hidden.lower()


def test_a_secret_does_not_cost_the_details_of_a_typo(refused):
    error = refused('variable "k" {}\njob "j" {\ntpye = 1\n}', secret_variables={"k": "planted"})
    assert 'Did you mean "type"?' in error.detail
