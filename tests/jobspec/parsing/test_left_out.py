"""Telling a value that a jobspec left out from the same value written down."""

import pytest

from nomad_provider.jobspec.hcl.syntax import outline
from nomad_provider.jobspec.parsing.left_out import with_left_out_unset
from tests.jobspec.documents import group_of, job


def found(text, count=1, minimum=None, namespace="default", parse_plain=None):
    group = {"Count": count, "Scaling": None if minimum is None else {"Min": minimum}}
    canonical = job(group=group, Namespace=namespace, Priority=50)
    result = with_left_out_unset(canonical, outline(f'job "j" {{\n{text}\n}}\n'), parse_plain)
    group = group_of(result)
    values = {key: result[key] for key in ("Namespace", "Priority")}
    values |= {"Count": group["Count"], **(group["Scaling"] or {})}
    return {key: value for key, value in values.items() if value is not None}


@pytest.mark.parametrize(
    ("text", "canonical", "written"),
    [
        ('group "g" {}', {}, {}),
        ('task "g" {}', {}, {}),
        ('namespace = "default"\npriority = 50', {}, {"Namespace": "default", "Priority": 50}),
        ("namespace = var.team", {"namespace": "a"}, {"Namespace": "a"}),
        ('group "g" { count = 1 }', {}, {"Count": 1}),
        ('group "other" { count = 1 }\ngroup "g" {}', {}, {}),
        ('group "g" { count = var.n }', {"count": 3}, {"Count": 3}),
        ('group "g" {\nscaling { min = 3 }\n}', {"count": 3, "minimum": 3}, {"Min": 3}),
        ('group "g" {\ncount = 3\nscaling {}\n}', {"count": 3, "minimum": 3}, {"Count": 3}),
    ],
)
def test_the_text_mostly_tells(text, canonical, written):
    assert found(text, **canonical) == written


@pytest.mark.parametrize(
    "text",
    [
        "priority = var.maybe_null",
        'group "g" { count = var.maybe_null }',
        'dynamic "group" {}',
        r'group "\u0067" { count = 1 }',
    ],
)
def test_where_it_cannot_a_plain_parse_decides(text):
    plain = job(group={"Count": None, "Scaling": None}, Priority=50)
    assert found(text, parse_plain=lambda: plain) == {"Priority": 50}
