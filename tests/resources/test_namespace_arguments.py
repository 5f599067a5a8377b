import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.diagnostics.report import Report
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_provider.framework.session import Session
from nomad_provider.lifecycle.private import Private
from nomad_provider.lifecycle.validate import validate
from nomad_schemas.core import blank, fields

NAMESPACED = {
    name: handler
    for name, handler in catalog.everything(Resource).items()
    if "namespace" in fields(handler.model)
}


@pytest.mark.parametrize("handler", NAMESPACED.values(), ids=NAMESPACED)
@pytest.mark.parametrize(("namespace", "valid"), [("team-1", True), ("*", False), ("a b", False)])
def test_a_resource_is_in_one_namespace(handler, namespace, valid):
    report = Report()
    validate(blank(handler.model, namespace=namespace), report)
    assert (("namespace",) not in [d.path for d in report.diagnostics()]) == valid


@pytest.mark.parametrize("import_id", ["web@*", "web@", "@default"])
def test_an_import_names_one_namespace(import_id):
    with pytest.raises(ProviderError, match="Invalid import ID"):
        NAMESPACED["nomad_job"](Session(), Report(), Private()).identify(import_id)
