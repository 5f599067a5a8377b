"""The program's entry point."""

import os

from nomad_provider.plugin.handshake import COOKIE


def main() -> None:
    # Terraform launches us several times a command, so each branch imports only what it needs.
    if os.environ.get("TF_PLUGIN_MAGIC_COOKIE") == COOKIE:
        from nomad_provider.plugin.server import serve

        serve()
    from nomad_provider.commands import run

    run()
