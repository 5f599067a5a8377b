import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.parsing.var_files import assignments_in, check_is_text


@pytest.mark.parametrize(
    "path", ["prod.vars", "prod", "./env=prod/a.json\n", "/my files/a.hcl", r"C:\a.vars", "~/a"]
)
def test_a_path_is_refused_with_advice(path):
    with pytest.raises(ProviderError, match=r"var_files\[2\].*file\(") as raised:
        check_is_text(path, 2)
    assert raised.value.path == ("hcl2", 0, "var_files", 2)


@pytest.mark.parametrize(
    ("text", "names"),
    [("", ""), ("\ufeff\r\n", ""), ("# a.vars", ""), ("a=1", "a"), ("{}", ""), ('\n{"a": 1}', "a")],
)
def test_a_short_text_is_no_path(text, names):
    assert list(assignments_in(text, 0)) == list(names)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1\na = 2", 'line 2: It sets "a" twice'),
        ('{"a": 1, "a": 2}', 'It sets "a" twice'),
        ('a = 1\nvariable "b" {}', "line 2: It can hold only name = value"),
        ('a = 1\nb = "planted', "line 2: Expected name = value"),
        ("a: planted\nb: 2", "line 1: Expected name = value"),
        ('{\n"a": planted}', "line 2: It is not valid JSON"),
        ('{"a": NaN}', "not valid JSON"),
        pytest.param('{"a": ' + "[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_file_is_explained_without_its_values(text, message):
    with pytest.raises(ProviderError, match=message) as raised:
        assignments_in(text, 0)
    assert "planted" not in str(raised.value)
