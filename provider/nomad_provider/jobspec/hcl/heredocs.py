"""Long heredocs as quoted strings, since Nomad's time for a heredoc is quadratic in its lines."""

import re

from nomad_provider.jobspec.hcl.edits import Edit, edited
from nomad_provider.jobspec.hcl.syntax import MalformedError, Token, descendants, quoted, tokenize

LONG = 500
# It stands for an interpolation. Valid Unicode cannot hold it.
_GAP = "\ud800"


def without_long_heredocs(text: str) -> str:
    """Return HCL that gives the same job, and in which every line keeps its number."""
    if "<<" not in text or text.count("\n") <= LONG:
        return text
    try:
        tokens = tokenize(text)
    except MalformedError:
        return text
    long = (t for t in descendants(tokens) if t.text[0] == "<" and t.text.count("\n") > LONG)
    edits = [Edit(t.start, t.end, string) for t in long if (string := _as_string(text, t))]
    return edited(text, edits, 0, len(text))


def _as_string(text: str, heredoc: Token) -> str | None:
    starts = [text.index("\n", heredoc.start) + 1, *(part.end for part in heredoc.children)]
    ends = [*(part.start for part in heredoc.children), text.rindex("\n", 0, heredoc.end) + 1]
    literal = _GAP.join(text[start:end] for start, end in zip(starts, ends, strict=True))
    interpolations = [text[part.start : part.end] for part in heredoc.children]
    # Left to Nomad: trimming with ~, unusual indentation, and a brace after an interpolation,
    # which it treats specially if that is a runtime variable.
    trims = any("~" in (part[2], part[-2]) for part in interpolations)
    if trims or re.search(rf"(?m)^[ \t]*[^\S \t\n]|{_GAP} *}}", literal):
        return None
    if heredoc.text.startswith("<<-"):
        indent = min(map(len, re.findall(r"(?m)^[ \t]*(?=[^ \t\n])", literal)), default=0)
        literal = re.sub(rf"(?m)^[ \t]{{{indent}}}(?=[ \t]*[^ \t\n])", "", literal)
    parts = literal.replace("$${", "${").replace("%%{", "%{").split(_GAP)
    # Line ends are allowed in an interpolation, so each part takes its own along.
    wrapped = ("${" + quoted(part) + "\n" * part.count("\n") + "}" for part in parts)
    joined = "".join(a + b for a, b in zip(wrapped, [*interpolations, ""], strict=True))
    return f'(\n"{joined}")'
