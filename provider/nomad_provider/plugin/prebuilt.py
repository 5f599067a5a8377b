"""The schema as a build stored it, which spares a launch the import of every type."""

import os
import sys

#: Beside the executable, which the same build made. Terraform's checksum covers them both.
FILE_NAME = "nomad-provider-schema.bin"


def schema_reply() -> bytes:
    path = os.path.join(os.path.dirname(sys.argv[0]), FILE_NAME)
    if os.path.exists(path):
        with open(path, "rb") as file:
            return file.read()
    from nomad_provider.plugin.schema import provider_schema

    return provider_schema()
