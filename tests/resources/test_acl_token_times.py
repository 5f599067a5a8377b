import pytest

from nomad_schemas.acl.token import TokenSummary
from nomad_schemas.core import from_api


@pytest.mark.parametrize(
    ("sent", "fraction"),
    [
        ("2024-01-02T03:04:05.123456789Z", ".123456789"),
        ("2024-01-02T03:04:05.5Z", ".5"),
        ("2024-01-02T03:04:05Z", ""),
        ("2024-01-01T22:04:05.999999999-05:00", ".999999999"),
    ],
)
def test_times_are_spelt_as_the_go_provider_does(sent, fraction):
    token = from_api(TokenSummary, {"CreateTime": sent, "ExpirationTime": sent})
    assert token.create_time == f"2024-01-02 03:04:05{fraction} +0000 UTC"
    assert token.expiration_time == "2024-01-02T03:04:05Z"
