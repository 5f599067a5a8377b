"""The syntax check that needs no cluster, compared with Nomad's parser."""

import os
import random

import pytest

from nomad_provider.jobspec.parsing.offline import first_error
from nomad_provider.jobspec.parsing.parser_api import RejectedError, parse_hcl

NAMES = ("a", "b-c", "_d", "größe", "in", "if", "else", "endfor", "for_each", "true", "null", "e1")
NUMBERS = ("0", "12", "1.5", "1e3", "2.5E-2", "007")
OPERATORS = ("+", "-", "*", "/", "%", "==", "!=", "<", ">=", "&&", "||")
TEXTS = ("a", " ", "$", "%", "$${", "%%{", "}", "#", "/*", "é", r"\"", r"\\", r"\u00e9", "<<E", "~")
# Each capital letter is filled in: an Expression, a Name, an Operator or a Template. A dot in the
# middle is a gap within a line, and a pilcrow is a gap that may hold a line end.
SHAPES = (
    *("E·O·E", "(¶E¶O¶E¶)", "!·E", "-·E", "E·?·E·:·E", "(¶E¶?¶E¶:¶E¶)"),
    *("[¶]", "[¶E¶,¶E¶]", "[E,¶]", "{¶}", "{¶N·=·E·,¶E·:·E¶}", "{\nN = E # c\n\n(E) = E,\n}"),
    *("N·(¶)", "N(¶E¶,¶E¶...¶)", "N(E,)", "N·.·N", "N[¶E¶]", "N.0", "N.0.N", "N·.·*·.N"),
    *("N[·*·].N", "[¶for N¶in E¶:¶E¶]", "[for N¶,¶N in E : E ¶if E¶]"),
    *("{¶for N in E¶:¶E¶=>¶E¶...¶if E¶}", "{for N, N in E : E => E}"),
    *('"T"', '"TT"', '"TTT"', "(<<end\nT\nT\nend\n)", "[<<-_e\n  TT\n  _e\n]"),
)
TEMPLATES = (
    *("${¶E¶}", "${~ E ~}", "%{·if E·}T%{ else }T%{endif}", "%{~ for N, N in E ~}T%{~ endfor ~}"),
    *TEXTS,
)
GAPS = ("", " ", " ", "\t", " /* c */ ")
LINE_GAPS = (*GAPS, "\n", " # c\n", " // c\n\n", "/*\n*/")
BODIES = (
    "x = {0}\ny = {1}",
    'b "l" m {{ x = {0} }}\n/* c */ y /* c */ = {1} # c',
    "größe {{\n\n  for = {0}\n  in {{}}\n  b {{ // c\n y = {1}\n }}\n}}",
)
TYPOS = (*"{}[]()\"=,.:?$%~\n\\'#;1 ", "", "", "", "", "${", "<<", "for ")
# Nomad reads the whole text before it looks at any block, and then objects to this one.
MARK = "not_a_job"


def fill(chance, shape, depth):
    def part(letter):
        if letter == "E":
            return fill(chance, chance.choice(SHAPES), depth - 1) if depth else atom()
        if letter == "T":
            return fill(chance, chance.choice(TEMPLATES), depth - 1) if depth > 0 else "t"
        choices = {"N": NAMES, "O": OPERATORS, "·": GAPS, "¶": LINE_GAPS}.get(letter)
        return chance.choice(choices) if choices else letter

    def atom():
        return chance.choice(NAMES + NUMBERS)

    depth = max(depth, 0)
    return shape if shape in TEXTS else "".join(map(part, shape))


def sample(chance):
    values = (fill(chance, "E", chance.randint(1, 3)) for _ in range(2))
    text = chance.choice(BODIES).format(*values)
    if chance.random() < 0.5:
        at = chance.randrange(len(text))
        text = text[:at] + chance.choice(TYPOS) + text[at + chance.randint(0, 1) :]
    return f"{MARK} {{\n{text}\n}}\n"


def is_hcl(nomad, text):
    with pytest.raises(RejectedError) as raised:
        parse_hcl(nomad, text)
    return f'"{MARK}"' in raised.value.words and "Unsupported block type" in raised.value.words


@pytest.mark.parametrize("count", [200, pytest.param(5000, marks=pytest.mark.slow)])
def test_it_rejects_nothing_that_nomad_reads_and_most_of_the_rest(reader, count):
    chance = random.Random(os.environ.get("SEED") or count)
    verdicts = {text: is_hcl(reader, text) for text in (sample(chance) for _ in range(count))}
    rejected = {text for text in verdicts if first_error(text) is not None}
    valid = {text for text in verdicts if verdicts[text]}
    caught = len(rejected) / (len(verdicts) - len(valid))
    print(f"{len(valid)} of {len(verdicts)} are valid, and {caught:.0%} of the others are caught")
    assert sorted(rejected & valid, key=len)[:8] == []
    assert len(valid) > count / 3
    assert caught > 0.85
