"""The command line of `export`."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path

from nomad_provider.commands.export.scope import KINDS, kind_of
from nomad_provider.commands.export.states import STANDARD_INPUT
from nomad_provider.install.names import LOCAL_SOURCE
from nomad_schemas.core.meanings import namespace_name

Split = Callable[[str], list[str]]


def add_arguments(parser: ArgumentParser) -> None:
    def repeatable(flag: str, metavar: str, purpose: str, split: Split = lambda v: [v]) -> None:
        text = f"{purpose}; repeat it for more"
        parser.add_argument(
            flag, action="extend", type=split, default=[], metavar=metavar, help=text
        )

    def switch(flag: str, purpose: str) -> None:
        parser.add_argument(flag, action="store_true", help=purpose)

    parser.set_defaults(usage_error=parser.error)
    parser.add_argument(
        "folder", nargs="?", type=_folder, metavar="FOLDER", help="where to write the module"
    )
    repeatable(
        "--state",
        "FILE",
        "leave out what this state manages: the output of `terraform state pull`, or "
        f"{STANDARD_INPUT} for standard input",
    )
    switch("--append", "add to a folder that has files, and change none of them")
    switch("--check", "write nothing: list what is not managed, and exit with 3 if anything is")
    switch("--json", "print the result of --check as JSON")
    repeatable("--namespace", "NAME", "only this namespace and what is in it", _namespaces)
    repeatable("--type", "TYPE", f"only this kind of object ({', '.join(KINDS)})", _kinds)
    repeatable("--include", "GLOB", "only objects whose name matches, such as 'web-*' or '*@team'")
    repeatable("--exclude", "GLOB", "no objects whose name matches, such as 'scratch-*'")
    switch(
        "--with-variables",
        "also write Nomad's variables, with their secrets, to files that Git ignores",
    )
    parser.add_argument(
        "--source",
        type=_source,
        default=LOCAL_SOURCE,
        metavar="ADDRESS",
        help="the provider's address in required_providers (default: %(default)s)",
    )


def misuse(options: Namespace) -> str:
    """Say why these options cannot be used together, or nothing if they can."""
    if options.check and (options.folder or options.append):
        return "--check writes nothing, so it takes neither a FOLDER nor --append"
    if not options.check and not options.folder:
        return "name a FOLDER to write to, or use --check"
    if options.json and not options.check:
        return "--json needs --check"
    if options.state.count(STANDARD_INPUT) > 1:
        return "only one --state can come from standard input"
    return ""


def _folder(text: str) -> Path:
    if not text:
        raise ArgumentTypeError("it cannot be empty")
    return Path(os.path.expanduser(text))


def _namespaces(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        try:
            if name != "*":
                namespace_name(name)
        except ValueError as error:
            raise ArgumentTypeError(f"{name!r} {error}") from None
    return names


def _kinds(text: str) -> list[str]:
    kinds = [kind_of(word.strip().lower().replace("-", "_")) for word in text.split(",")]
    if unknown := [kind for kind in kinds if kind not in KINDS]:
        raise ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(KINDS)}")
    return kinds


def _source(text: str) -> str:
    if not re.fullmatch(r"([\w.-]+(:[0-9]+)?/)?[\w-]+/[\w-]+", text):
        raise ArgumentTypeError(f"{text!r} is not a provider's address, such as hashicorp/nomad")
    return text
