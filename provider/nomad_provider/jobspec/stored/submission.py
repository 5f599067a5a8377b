"""The source that Nomad stores beside a job, for its own tools and for an import.

To start a job again, the web UI writes each of `VariableFlags` as a JSON string, appends
`Variables`, and has that parsed as one HCL file. So a flag must survive that, and the file must be
HCL that sets nothing twice.
"""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from nomad_provider.client import Json, Nomad, Query, SuppressSaying
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.jobspec.comparing.text import same_text
from nomad_provider.jobspec.hcl.syntax import MalformedError, first_statement
from nomad_provider.jobspec.parsing import json_job, variables
from nomad_provider.jobspec.parsing.var_files import Assignment, assignments_in, is_json_file
from nomad_provider.jobspec.source import Source, clean

#: Opens the variable file, so that an import knows to keep the job's secrets out of state.
SECRETS_LEFT_OUT = "# Write-only variables are left out.\n"
#: The default of a server's `job_max_source_size`.
_MOST_BYTES_KEPT = 1_000_000
_MOST_TRIES = 5
_TOO_LARGE = "# The source of this job is too large for Nomad to keep.\n"
# Ends the variable file where that had to be merged, so that an import can take it apart.
_AS_GIVEN = "# As given to Terraform: "
# What means something else in HCL than in JSON, or nothing. And a server URL-decodes the stored
# flags each time that it is asked for them.
_UNFIT_FOR_A_FLAG = r"\$\{|[%+\b\f]"


class Recovered(NamedTuple):
    source: Source
    #: The job was made with write-only variables, which the source lacks.
    lacks_secrets: bool


def submission(source: Source) -> Json:
    """Return the `Submission` to register with the job of a source that has been parsed."""
    secrets = source.secret_variables.keys()
    if not source.strict:
        source = _without_undeclared(source)
    flags, text = dict(source.variables), ""
    if not source.is_json:
        flags, text = _flags_and_file(source, secrets)
    jobspec, text = clean(source.text), (SECRETS_LEFT_OUT if secrets else "") + text
    size = sum(len(part.encode()) for part in (jobspec, text, *flags, *flags.values()))
    if secrets and size > _MOST_BYTES_KEPT:  # Nomad would drop the note with the rest
        return {"Source": _TOO_LARGE, "Format": "hcl2", "Variables": SECRETS_LEFT_OUT}
    return {
        "Source": jobspec,
        "Format": "json" if source.is_json else "hcl2",
        "VariableFlags": flags,
        "Variables": text,
    }


def stored_source(nomad: Nomad, job: Json, region: str) -> Recovered | None:
    """Fetch the source of a job's version.

    A server takes a variable's "%" for a URL escape, and fails once for each such variable.
    """
    scope: Query = {"namespace": job["Namespace"], "region": region, "version": job["Version"]}
    for _ in range(_MOST_TRIES):
        with SuppressSaying("invalid URL escape"):
            return recover(nomad.find("/v1/job/{}/submission", job["ID"], **scope) or {})
    return None


def is_stored_for(stored: Recovered | None, source: Source) -> bool:
    """Tell whether registering a source leaves this one in Nomad, which keeps no file or secret."""
    if not (stored and (ours := recover(submission(source)))):
        return False
    text = stored.source.text
    return same_text(ours.source.text, text) and ours.source._replace(text=text) == stored.source


def recover(stored: Json) -> Recovered | None:
    """Return the source in anybody's submission. It never allows file functions."""
    if not (text := stored.get("Source")):
        return None
    flags, written = stored.get("VariableFlags") or {}, stored.get("Variables") or ""
    lacks_secrets = written.startswith(SECRETS_LEFT_OUT)
    # Nomad 2 also says "json" of HCL's JSON syntax.
    if stored.get("Format") == "json" and (json_job.is_job(text) or not _has_job_block(text)):
        return Recovered(Source(text, is_json=True, variables=flags), lacks_secrets)
    written = written.removeprefix(SECRETS_LEFT_OUT)
    source = _as_given(text, flags, written) or _without_undeclared(
        Source(text, variables=flags, var_files=tuple(_split(_without_note(written))))
    )
    return Recovered(source, lacks_secrets)


def _flags_and_file(source: Source, secrets: Collection[str]) -> tuple[dict[str, str], str]:
    declared = variables.declared(clean(source.text)) if source.variables else {}
    in_files = variables.from_files(source.var_files)
    given = {name: value for name, value in source.variables.items() if name not in secrets}
    flags = {name: v for name, v in given.items() if _fits_a_flag(v, declared.get(name))}
    in_file = {
        name: assignment
        for name, assignment in in_files.items()
        if name not in given and name not in secrets
    }
    for name in sorted(given.keys() - flags.keys()):
        is_literal = variables.is_taken_literally(declared[name]) is not False
        in_file[name] = variables.from_flag(name, given[name], is_literal=is_literal)
    files = [clean(text) for text in source.var_files]
    others = {name: value for name, value in source.variables.items() if name not in flags}
    if not others and in_file == in_files and len(files) <= 1 and not any(map(is_json_file, files)):
        return flags, "".join(f"{text}\n" for text in files)  # as `nomad job run` would store it
    note = {"vars": others, "var_files": list(source.var_files), "hidden": sorted(secrets)}
    return flags, f"{variables.as_file(in_file)}{_AS_GIVEN}{json.dumps(note, sort_keys=True)}\n"


def _fits_a_flag(value: str, declaration: variables.Declaration | None) -> bool:
    if declaration is None:
        return True
    if variables.is_taken_literally(declaration) is False:
        is_bool = (declaration.type or declaration.default) in ("bool", "true", "false")
        return is_bool and value in ("true", "false")
    return not re.search(_UNFIT_FOR_A_FLAG, value)


def _as_given(text: str, flags: dict[str, str], written: str) -> Source | None:
    """Read our note, unless somebody has since edited the variables and left it standing."""
    with suppress(ValueError, LookupError, TypeError, AttributeError, ProviderError):
        note = json.loads(written[len(_without_note(written)) :].removeprefix(_AS_GIVEN))
        source = Source(text, variables=flags | note["vars"], var_files=tuple(note["var_files"]))
        if _flags_and_file(source, note["hidden"]) == (flags, written):
            return source
    return None


def _without_note(written: str) -> str:
    return re.sub(rf"(?m)^{_AS_GIVEN}.*\n?\Z", "", written)


def _has_job_block(text: str) -> bool:
    with suppress(ValueError, RecursionError, TypeError):
        return "job" in json.loads(text)
    return False


def _split(written: str) -> Iterator[str]:
    """Take apart what `nomad job run` stores: its variable files, each with a line end added."""
    text = re.sub("(?m)^\ufeff", "", clean(written))
    start = 0
    for end in (*_file_ends(text), len(text)):
        if text[start:end].strip():
            yield text[start:end].removesuffix("\n")
        start = end


def _file_ends(text: str) -> Iterator[int]:
    """Yield the ends that show: around a JSON object, and before a name that is set again."""
    at = blank = 0
    seen: dict[str, int] = {}
    with suppress(ValueError, RecursionError):  # the rest is one file, and its parse will say why
        while at < len(text):
            if opening := re.compile(r"[ \t]*(?=\{)").match(text, at):
                yield at
                at = json.JSONDecoder().raw_decode(text, opening.end())[1]
                at += len(text[at : at + 2]) - len(text[at : at + 2].lstrip("\n"))
                yield at
                seen = {}
                continue
            tokens, end = first_statement(text, at)
            if not tokens:
                blank = end if text[at] == "\n" else blank
            elif (earlier := seen.get(name := tokens[0].text)) is None:
                seen[name] = at
            else:
                cut = blank if blank > earlier else at
                yield cut
                seen = {other: start for other, start in seen.items() if start >= cut} | {name: at}
            at = end


def _without_undeclared(source: Source) -> Source:
    """Nomad's CLI stores every NOMAD_VAR_ of the environment, and without strictness any name."""
    if source.is_json:
        return source._replace(variables={}, var_files=())
    try:
        declared = variables.declared(clean(source.text))
        files = [(text, assignments_in(text, 0)) for text in source.var_files]
    except (MalformedError, ProviderError):
        return source

    def kept(text: str, found: dict[str, Assignment]) -> str:
        known = {name: assignment for name, assignment in found.items() if name in declared}
        return text if known == found else variables.as_file(known)

    return source._replace(
        variables={name: value for name, value in source.variables.items() if name in declared},
        var_files=tuple(filter(None, (kept(*file) for file in files))),
    )
