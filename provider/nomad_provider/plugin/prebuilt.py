"""The schema as a build stored it, which spares a launch the import of every type."""

import os
import sys

#: Each build of the zip writes this beside the code that it describes. A wheel has none.
FILE_NAME = "nomad-provider-schema.bin"


def schema_reply() -> bytes:
    for path in filter(os.path.isfile, (os.path.join(folder, FILE_NAME) for folder in sys.path)):
        with open(path, "rb") as file:
            return file.read()
    from nomad_provider.plugin.schema import provider_schema

    return provider_schema()
