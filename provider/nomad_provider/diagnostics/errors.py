"""The failures that handlers raise. One boundary turns them into diagnostics."""

#: Attribute names and list indexes, from the top of a resource down.
Path = tuple[str | int, ...]


class ProviderError(Exception):
    """A failure to show to the user. Neither text may hold a secret."""

    def __init__(self, summary: str, detail: str = "", path: Path = ()) -> None:
        super().__init__(f"{summary}: {detail}" if detail else summary)
        self.summary = summary
        self.detail = detail
        self.path = path


class NotFoundError(ProviderError):
    """The object does not exist. Raised by a resource's `read`, it drops it from the state."""


class CancelledError(ProviderError):
    def __init__(self) -> None:
        super().__init__("Interrupted", "The run was stopped while the provider was waiting.")


class NotConfiguredError(ProviderError):
    def __init__(self) -> None:
        super().__init__(
            "The provider's settings are not known yet",
            "The provider block uses a value that is known only after apply, so Nomad cannot be "
            "contacted now. Add depends_on for the resource that supplies the value, or apply "
            "that resource first with -target.",
        )
