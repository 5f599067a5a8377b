"""python-hcl2's grammar, built into a parser that needs only lark to load."""

import gzip
import pickle
from io import BytesIO
from pathlib import Path

from hcl2.parser import parser
from lark.parsers.lalr_analysis import Shift


def store_grammar(file: Path) -> None:
    lark = parser.__wrapped__()  # not the one that this process shares
    _number_in_order(lark.parser.parser._parse_table)
    saved, stored = BytesIO(), BytesIO()
    # The one is a path on this machine, and the other only joins lines.
    lark.save(saved, exclude_options=("cache", "postlex"))
    pickler = pickle.Pickler(stored, protocol=5)
    pickler.fast = True  # or the bytes would show which equal strings were one object
    pickler.dump(pickle.loads(saved.getvalue()))
    file.write_bytes(gzip.compress(stored.getvalue(), mtime=0))


def _number_in_order(table) -> None:
    """Lark numbers its states by their place in memory, so two builds would differ."""
    order = list(table.start_states.values())
    for state in order:
        for _, (action, target) in sorted(table.states[state].items()):
            if action is Shift and target not in order:
                order.append(target)
    number = {state: index for index, state in enumerate(order)}
    table.states = {
        number[state]: {
            str(token): (action, number[target] if action is Shift else target)
            for token, (action, target) in sorted(table.states[state].items())
        }
        for state in order
    }
    table.start_states = {name: number[state] for name, state in table.start_states.items()}
    table.end_states = {name: number[state] for name, state in table.end_states.items()}
