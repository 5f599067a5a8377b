"""Requests that a narrow token has to do without."""

from nomad_provider.client.errors import NomadError


class SuppressForbidden:
    """Like `contextlib.suppress`, for a 403."""

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        return isinstance(error, NomadError) and error.status == 403
