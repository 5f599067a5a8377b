"""The schemas as a build stored them, which spares a launch the import of every type."""

import os

#: Each build of the zip writes this, and the identities beside it. A wheel has neither.
FILE = os.path.join(os.path.dirname(__file__), "schema.bin")
#: The calls whose replies are stored, and what each adds to the file's name.
SUFFIXES = {"GetProviderSchema": "", "GetResourceIdentitySchemas": ".identities"}


def reply(method: str) -> bytes:
    if not os.path.isfile(FILE):
        return _build(method)
    with open(f"{FILE}{SUFFIXES[method]}", "rb") as file:
        return file.read()


def store(path: os.PathLike[str]) -> None:
    """Write the replies for a provider whose `FILE` is this path."""
    for method, suffix in SUFFIXES.items():
        with open(f"{path}{suffix}", "wb") as file:
            file.write(_build(method))


def _build(method: str) -> bytes:
    from nomad_provider.plugin.schema import identity_schemas, provider_schema

    return provider_schema() if method == "GetProviderSchema" else identity_schemas()
