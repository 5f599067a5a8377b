import pytest

from nomad_provider.client.options import query_of
from nomad_provider.diagnostics.errors import ProviderError


def test_only_query_parameters_with_a_value_are_sent():
    options = {"purge": False, "cas": 0, "prefix": "", "region": None, "body": {}, "seconds": 1}
    assert query_of(options) == {"purge": "false", "cas": 0}


def test_a_misspelt_name_fails_even_without_a_value():
    with pytest.raises(ProviderError, match="no option or query parameter named bdy, namespac"):
        query_of({"bdy": {}, "namespac": None})
