"""Text that `-generate-config-out` turns into `jsonencode(...)`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nomad_provider.diagnostics.report import Report
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_provider.framework.session import Session
from nomad_provider.generation.configuration import described
from nomad_provider.generation.text import remember_import, with_imported_spelling
from nomad_provider.lifecycle.private import Private
from nomad_provider.support import go_json
from nomad_schemas.acl.policy import AclPolicy
from nomad_schemas.core import blank, fields
from nomad_schemas.core.model import block_model
from nomad_schemas.core.walk import arguments, rebuild, spell
from nomad_schemas.namespace import Namespace

IMPORTABLE = [handler for handler in catalog.everything(Resource).values() if handler.import_id]
WORDS = st.text('ab <"\\é\n', max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


def filled(model, text):
    """Return a model with one of each block, and this text in every text attribute."""
    values = {}
    for name, field in fields(model).items():
        if field.role == "block":
            inner = filled(block_model(field), text)
            values[name] = [inner] if isinstance(field.absent(), list) else inner
        elif field.type.wire == "string" and field.role == "argument" and not field.secret:
            values[name] = text
    return blank(model, **values)


def planned(imported, configured, *, was_imported=True):
    private = Private()
    if was_imported:
        remember_import(imported, private)
    return with_imported_spelling(configured, imported, Private(private.dump()))


@settings(derandomize=True, database=None, deadline=None, max_examples=30)
@given(st.lists(VALUES) | st.dictionaries(WORDS, VALUES), st.sampled_from([None, 2, "\t"]))
def test_every_text_attribute_keeps_its_imported_spelling(value, indent):
    text = json.dumps(value, indent=indent) + "\r\n"
    for handler in IMPORTABLE:
        imported = filled(handler.model, text)
        generated = rebuild(imported, lambda _, v, __: go_json.dumps(value) if v == text else v)
        assert planned(imported, generated) == imported


@pytest.mark.parametrize(
    ("imported", "configured", "is_kept"),
    [
        ("[1.0, 1e3]", "[1,1000]", True),
        (" null ", "null", True),
        ('["e\u0301", 1]', '["\u00e9",1]', True),  # the state holds the composed accent too
        ('{"a": 1}', '{"a":  1}', False),
        ('{"a": 1}', '{"a":2}', False),
        ('{"a": 1}', '{"a":true}', False),
        ('{"a": 1, "a": 2}', '{"a":2}', False),
        ('["e\\u0301"]', '["\u00e9"]', False),
        ('{"a": 1}', "plain", False),
    ],
)
def test_only_the_same_value_as_jsonencode_spells_it_is_no_change(imported, configured, is_kept):
    remember_import(blank(Namespace, description=imported), private := Private())
    stored = imported.replace("e\u0301", "\u00e9")
    prior, config = (blank(Namespace, description=text) for text in (stored, configured))
    assert with_imported_spelling(config, prior, private) == (prior if is_kept else config)


def test_white_space_counts_in_a_text_that_was_not_imported():
    prior, config = (blank(Namespace, description=text) for text in ("[1, 2]", "[1,2]"))
    assert planned(prior, config, was_imported=False) == config


def describe(type_name, state):
    handler = catalog.find(Resource, type_name)(Session(), Report(), Private())
    return described(handler, state), " ".join(d.detail for d in handler.report.diagnostics())


@pytest.mark.parametrize(
    "text", ['{"a": 1, "a": 2}', '[{"for": 1, "x": 2}]', '["e\\u0301"]', '["\\ud800"]']
)
def test_json_that_would_be_damaged_is_protected_or_reported(text):
    state = blank(AclPolicy, name="p", description=text, rules_hcl=text)
    result, warnings = describe("nomad_acl_policy", state)
    assert (result.description, result.rules_hcl) == (text, "\ufeff" + text)
    assert [spell(path) for *_, path in arguments(state) if f" {spell(path)} " in warnings] == [
        "description"
    ]


@pytest.mark.parametrize(
    ("keys", "warns"), [(["for", "x"], True), (["a", "\ufeffb"], True), (["a", "for"], False)]
)
def test_a_key_that_would_be_a_syntax_error_is_reported(keys, warns):
    state = blank(Namespace, name="n", meta=dict.fromkeys(keys, ""))
    assert (" meta " in describe("nomad_namespace", state)[1]) == warns
