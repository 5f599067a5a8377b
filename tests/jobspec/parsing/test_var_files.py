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


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('a = 1\n\u00a0\u00a0tag = "v2"', r"line 2: .*U\+00A0 \(no-break space\)"),
        ('tag\u00a0= "v2"', r"line 1: .*U\+00A0"),
        ("a = 1\u202f\nb = 2", r"line 1: .*U\+202F"),
        ('\u200btag = "v2"', r"U\+200B \(zero width space\)"),
        ('a = 1\n\ufefftag = "v2"', r"line 2: .*U\+FEFF"),
        ("tag = \u201cv2\u201d", "left double quotation mark"),
        ("a = 1\ntag \uff1d 2", "fullwidth equals sign"),
        ('{\n\u00a0"tag": "v2"}', r"line 2: .*U\+00A0"),
        ('tag = "v2"\n'.encode("utf-16-le").decode(), "UTF-16"),
        ('{"tag": "v2"}'.encode("utf-16-le").decode(), "UTF-16"),
    ],
)
def test_a_character_that_is_no_syntax_is_named(text, named):
    with pytest.raises(ProviderError, match=named):
        assignments_in(text, 0)


def test_any_character_may_be_in_a_string_or_a_comment():
    text = '# \u00a0\ngröße = "\u00a0\u201c"\nb = <<E\n\u00a0\nE\n'
    assert list(assignments_in(text, 0)) == ["größe", "b"]
