"""Every type's identity leads an import back to its object."""

from types import SimpleNamespace

import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Report
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_provider.framework.session import Session
from nomad_provider.generation.configuration import configuration_of
from nomad_provider.lifecycle.private import Private
from nomad_provider.lifecycle.resource_identity import identity_of, import_id_of
from nomad_provider.lifecycle.validate import validate
from nomad_schemas.core import UNKNOWN, blank, fields


def handler_of(type_name):
    session = Session()
    session.nomad = SimpleNamespace(get=lambda *_: None)  # a snapshot's import asks for its plugin
    return catalog.find(Resource, type_name)(session, Report(), Private())


@pytest.mark.parametrize("type_name", catalog.everything(Resource))
def test_an_identity_leads_to_a_state_with_that_identity(type_name):
    handler = handler_of(type_name)
    identity = {name: f"some-{number}" for number, name in enumerate(handler.model.identity)}
    assert {fields(handler.model)[name].type.wire for name in identity} == {"string"}
    assert identity_of(handler, handler.identify(import_id_of(handler, identity))) == identity


@pytest.mark.parametrize("job_id", [UNKNOWN, None])
def test_half_an_identity_is_none(job_id):
    handler = handler_of("nomad_job")
    assert identity_of(handler, blank(handler.model, id=job_id, namespace="team")) is None


@pytest.mark.parametrize(
    "identity",
    [{"id": "", "namespace": None}, {"id": None, "namespace": "a"}, {"id": "a", "namespace": "*"}],
)
def test_a_bad_identity_is_refused(identity):
    with pytest.raises(ProviderError, match="Invalid identity"):
        import_id_of(handler_of("nomad_job"), identity)


@pytest.mark.parametrize(
    ("type_name", "import_id", "missing"),
    [
        ("nomad_csi_snapshot", "a:b", ["volume_id", "name"]),
        ("nomad_acl_bootstrap", "a", ["secret_id_wo"]),
    ],
)
def test_generated_configuration_fails_for_what_nomad_cannot_supply(type_name, import_id, missing):
    handler = handler_of(type_name)
    validate(configuration_of(handler.identify(import_id)), handler.report)
    errors = [each.summary for each in handler.report.diagnostics() if each.is_error]
    assert errors == [f"Missing {name}" for name in missing]
