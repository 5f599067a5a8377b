"""The schemas as a build stored them, which spares a launch the import of every type."""

import os

#: Each build of the zip writes this, and the identities beside it. A wheel has neither.
FILE = os.path.join(os.path.dirname(__file__), "schema.bin")
_IDENTITIES = ".identities"


def schema_reply() -> bytes:
    if os.path.isfile(FILE):
        return _read(FILE)
    from nomad_provider.plugin.schema import provider_schema

    return provider_schema()


def identities_reply() -> bytes:
    if os.path.isfile(FILE):
        return _read(f"{FILE}{_IDENTITIES}")
    from nomad_provider.plugin.schema import identity_schemas

    return identity_schemas()


def store(path: os.PathLike[str]) -> None:
    """Write the replies for a provider whose `FILE` is this path."""
    from nomad_provider.plugin.schema import identity_schemas, provider_schema

    for suffix, reply in (("", provider_schema()), (_IDENTITIES, identity_schemas())):
        with open(f"{path}{suffix}", "wb") as file:
            file.write(reply)


def _read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()
