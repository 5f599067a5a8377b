import pytest

from nomad_provider.resources.job.facts import has_fixed_name


@pytest.mark.parametrize(
    ("line", "fixed"),
    [
        ('namespace = "team"', True),
        ('namespace = "team"\r', True),
        ("client_id = var.client", True),
        ("namespace = var.team", False),
        ('id = "web-${var.colour}"', False),
        ('region = "a" == var.x ? "eu" : "us"', False),
    ],
)
def test_a_name_that_no_variable_can_change(line, fixed):
    assert has_fixed_name(f'job "web" {{\n  {line}\n}}\n') == fixed
