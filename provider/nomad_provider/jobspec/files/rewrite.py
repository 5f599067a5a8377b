"""File calls rewritten so that Nomad, which has no access to the files, can evaluate them.

Each call becomes a lookup in a table, which is passed as one more variable. A call that is not in
the table fails with an error that spells out its evaluated arguments: a request.
"""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from nomad_provider.jobspec.files.calls import CallSite
from nomad_provider.jobspec.files.functions import Failure, FileCall, Value
from nomad_provider.jobspec.hcl.edits import Edit
from nomad_provider.jobspec.hcl.expressions import Guard
from nomad_provider.jobspec.hcl.syntax import quoted
from nomad_provider.jobspec.parsing.var_files import as_hcl

TABLE = "_file_function_results"
DECLARATION = f'\nvariable "{TABLE}" {{}}\n'


def as_lookups(sites: Sequence[CallSite]) -> list[Edit]:
    """Return edits that keep every line's number."""
    return sorted(edit for number, site in enumerate(sites) for edit in _lookup(number, site))


def without_guards(guards: Iterable[Guard]) -> Iterator[Edit]:
    """Yield the edits that let a call's requests out of the try() and can() around it."""
    for guard in guards:
        result = "\n, true][1]" if guard.name.text == "can" else "\n][0]"
        yield Edit(guard.name.start, guard.argument_start, "[")
        yield Edit(guard.argument_end, guard.end, result)


def requests_in(error: str, sites: Sequence[CallSite]) -> Iterator[tuple[CallSite, FileCall]]:
    for number, key in re.findall(rf'"{TABLE}:(\d+):([^"]*)"', error):
        site = sites[int(number)]
        yield site, tuple(base64.b64decode(key).decode().split("\0", site.arity))


def table(results: Mapping[FileCall, Value | Failure]) -> str:
    """Return the table as HCL. A failed call is left out, so it fails where it is made."""
    served = ((call, result) for call, result in results.items() if not isinstance(result, Failure))
    return as_hcl(tuple((_key(call), result) for call, result in served))


def _lookup(number: int, site: CallSite) -> Iterator[Edit]:
    name, arguments = site.name, site.arguments
    pattern = quoted(name.text + "\0%s" * site.arity)
    request = f'parseint("{TABLE}:{number}:${{key}}", 10)'
    result = f"var.{TABLE}[can(var.{TABLE}[key]) ? key : {request}]"
    if name.text == "fileset":
        result = f"convert({result}, set(string))"
    yield Edit(name.start, name.end, "[for key in [base64encode(format")
    yield Edit(arguments.start, arguments.start + 1, f"({pattern}, ")
    yield Edit(arguments.end - 1, arguments.end, f"))] : {result}][0]")


def _key(call: FileCall) -> str:
    return base64.b64encode("\0".join(call).encode()).decode()
