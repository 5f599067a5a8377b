"""What the program does when a person runs it."""

import json
import os
import re
import shlex
import sys
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from nomad_provider import __version__
from nomad_provider.commands import export
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.host import host
from nomad_provider.install import advice, mirror
from nomad_provider.install.names import HASHICORP_SOURCES, LOCAL_SOURCE, NAME
from nomad_provider.plugin.handshake import PROTOCOL


def run() -> None:
    parser = _parser()
    options = parser.parse_args()
    try:
        if options.command == "install":
            _install(options.mirror, options.as_hashicorp)
        elif options.command == "uninstall":
            print(advice.after_uninstall(options.mirror, mirror.uninstall(options.mirror)))
        elif options.command == "export":
            export.run(options)
        elif options.debug is not None:
            _debug(options.debug or [LOCAL_SOURCE, *HASHICORP_SOURCES])
        else:
            parser.print_help()
    except (ProviderError, OSError) as error:
        sys.exit(f"{NAME}: {error}")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog=NAME,
        description="The Nomad provider for Terraform and OpenTofu, which start it themselves. "
        "Run `%(prog)s install` once, so that their `init` finds it.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument(
        "--debug",
        nargs="*",
        metavar="SOURCE",
        help="serve until interrupted, and print the TF_REATTACH_PROVIDERS that makes a CLI use "
        f"this process for these sources (default: {LOCAL_SOURCE} and hashicorp/nomad)",
    )
    commands = parser.add_subparsers(dest="command", title="commands", metavar="COMMAND")

    def command(name: str, purpose: str) -> ArgumentParser:
        subparser = commands.add_parser(name, help=purpose, description=purpose)
        subparser.add_argument(
            "--mirror",
            type=lambda text: Path(os.path.abspath(os.path.expanduser(text))),
            default=mirror.default_folder(),
            metavar="FOLDER",
            help="the folder that holds the installed provider (default: %(default)s, where "
            "both CLIs look by themselves)",
        )
        return subparser

    command("install", "make the provider available to `init`").add_argument(
        "--as-hashicorp",
        type=_version,
        metavar="VERSION",
        help="install it as hashicorp/nomad with this version, such as 2.6.1, so that existing "
        "configurations and modules run unchanged",
    )
    command("uninstall", "remove every file that `install` wrote, and nothing else")
    export.add_arguments(
        commands.add_parser("export", help=export.PURPOSE, description=export.DESCRIPTION)
    )
    return parser


def _version(text: str) -> str:
    version = text.removeprefix("v")
    if not re.fullmatch(r"(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}", version):
        raise ArgumentTypeError(f"{text!r} is not a version of three numbers, such as 2.6.1")
    return version


def _install(folder: Path, stand_in_version: str | None) -> None:
    if stand_in_version:
        mirror.install(folder, HASHICORP_SOURCES, stand_in_version)
        print(advice.after_standing_in(folder, stand_in_version))
    else:
        mirror.install(folder, [LOCAL_SOURCE], __version__)
        print(advice.after_install(folder))


def _debug(sources: list[str]) -> None:
    if not host.HAS_UNIX_SOCKETS:
        raise ProviderError(
            "--debug does not work on Windows",
            "Every user of this computer could then use the provider and its Nomad token. "
            "To see the provider's log, set TF_LOG_PROVIDER to debug and run the CLI as usual.",
        )
    from nomad_provider.plugin.relay import serve_for_debugging

    def announce(socket_path: str) -> None:
        server = {
            "Protocol": "grpc",
            "ProtocolVersion": PROTOCOL,
            "Pid": os.getpid(),
            "Test": True,  # or the CLI ends this process after its first use
            "Addr": {"Network": "unix", "String": socket_path},
        }
        value = shlex.quote(json.dumps(dict.fromkeys(sources, server)))
        print("Serving until Ctrl-C. In the shell that runs Terraform or OpenTofu:\n")
        print(f"export TF_REATTACH_PROVIDERS={value}", flush=True)

    serve_for_debugging(announce)
