"""The program's entry point."""

import os
import sys

from nomad_provider.plugin.handshake import launched_by_terraform


def main() -> None:
    if not launched_by_terraform(os.environ):
        sys.exit("This program is a provider plugin. Terraform and OpenTofu start it themselves.")
    from nomad_provider.plugin.server import serve

    serve()
