"""Planning and invoking an action. It has no state, and its plan can only be refused."""

from collections.abc import Callable
from contextlib import suppress

from nomad_provider.diagnostics.errors import NotConfiguredError
from nomad_provider.lifecycle.handlers import Handler
from nomad_provider.lifecycle.state import with_defaults
from nomad_provider.lifecycle.validate import validate
from nomad_schemas.core.model import M


class Invoker(Handler[M]):
    """What an action implements. Both hooks get a configuration with its defaults filled in."""

    #: Shows the user a line at once. It is there during `invoke`.
    send_progress: Callable[[str], None]

    def plan(self, config: M, /) -> None:
        """Refuse what is bound to fail. Values may be unknown."""

    def invoke(self, config: M, /) -> None:
        raise NotImplementedError


def plan(handler: Invoker[M], config: M) -> None:
    if _is_valid(handler, config):
        with suppress(NotConfiguredError):
            handler.plan(with_defaults(config))


def invoke(handler: Invoker[M], config: M, send_progress: Callable[[str], None]) -> None:
    if _is_valid(handler, config):
        handler.send_progress = send_progress
        handler.invoke(with_defaults(config))


def _is_valid(handler: Invoker[M], config: M) -> bool:
    """Terraform does not validate an action again once its unknown values are known."""
    validate(config, handler.report)
    return not handler.report.failed
