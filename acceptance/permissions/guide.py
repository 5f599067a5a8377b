"""The table of the smallest policies, read out of the permissions guide."""

import json
import re
from typing import NamedTuple

from tools import ROOT

MANAGEMENT = "A management token"
_CAPABILITIES = r"\[.*\]"


class Row(NamedTuple):
    type_name: str
    #: Such as "that mounts a CSI volume".
    situation: str
    #: Each is a tuple of rules. `to_apply` includes `to_plan`.
    to_plan: tuple[str, ...]
    to_apply: tuple[str, ...]


def rows():
    """Yield a row for each type that the table names."""
    guide = (ROOT / "docs/guides/permissions.md").read_text()
    table = guide.partition("| Resource |")[2].partition("\n\n")[0]
    for line in table.splitlines()[2:]:
        subject, plan, apply = (cell.strip() for cell in line.strip("|").split("|"))
        for type_name in _code_in(subject):
            situation = subject.rpartition("`")[2].strip()
            yield Row(type_name, situation, _rules(plan), _rules(plan) + _rules(apply))


def _code_in(cell):
    return tuple(re.findall("`([^`]+)`", cell))


def _rules(cell):
    """Put bare capabilities, and `variables`, into the namespace's block."""
    if cell == MANAGEMENT:
        return (MANAGEMENT,)
    bare = [code for code in _code_in(cell) if " " not in code]
    inner = [code for code in _code_in(cell) if code.startswith("variables")]
    others = [code for code in _code_in(cell) if code not in bare + inner]
    inner += [f"capabilities = {json.dumps(bare)}"] if bare else []
    return (*(f'namespace "apps" {{ {rule} }}' for rule in inner), *others)


def narrowings(rules, *, keeping=()):
    """Yield the rules without one of their capabilities, and the words that name it."""
    for rule in rules:
        if rule in keeping:
            continue
        others = tuple(other for other in rules if other != rule)
        if not (listed := re.search(_CAPABILITIES, rule)):
            yield others, rule.lower()
            continue
        for dropped in (capabilities := json.loads(listed[0])):
            rest = [each for each in capabilities if each != dropped]
            narrower = (rule.replace(listed[0], json.dumps(rest)),) if rest else ()
            yield others + narrower, dropped
