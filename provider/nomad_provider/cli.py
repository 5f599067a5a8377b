"""The program's entry point."""

import os

from nomad_provider.plugin.handshake import launched_by_terraform


def main() -> None:
    # Terraform launches us several times a command, so each branch imports only what it needs.
    if launched_by_terraform(os.environ):
        from nomad_provider.plugin.server import serve

        serve()
    from nomad_provider.commands import run

    run()
