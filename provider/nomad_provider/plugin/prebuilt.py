"""The schema as a build stored it, which spares a launch the import of every type."""

import os

#: Each build of the zip writes this. A wheel has none.
FILE = os.path.join(os.path.dirname(__file__), "schema.bin")


def schema_reply() -> bytes:
    if os.path.isfile(FILE):
        with open(FILE, "rb") as file:
            return file.read()
    from nomad_provider.plugin.schema import provider_schema

    return provider_schema()
