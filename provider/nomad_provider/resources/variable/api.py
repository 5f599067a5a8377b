"""Reading a variable, and writing it with check-and-set."""

from contextlib import suppress

from nomad_provider.client import Json, Nomad, NomadError
from nomad_provider.diagnostics.errors import NotFoundError, ProviderError
from nomad_schemas.variable import Variable, VariableItems

_CONFLICT = 409


class ConflictError(ProviderError):
    """Check-and-set has refused a write. Nomad's reply has the items, so it is never quoted."""

    def __init__(self, variable: Variable) -> None:
        super().__init__(
            "The variable has changed since the plan",
            f"The check-and-set of {address(variable)} failed: someone else has written it, or "
            "taken its lock. It was left as it is. Plan again, with refresh, to see the change.",
        )


def address(variable: Variable | VariableItems) -> str:
    return f"{variable.path}@{variable.namespace or 'default'}"


def fetch(nomad: Nomad, variable: Variable | VariableItems) -> Json:
    try:
        document: Json = nomad.get(*_endpoint(variable), namespace=variable.namespace)
    except NotFoundError:
        raise NotFoundError("Variable not found", f"Nomad has no {address(variable)}.") from None
    return {**document, "Items": document.get("Items") or {}}  # a lock may have none


def find(nomad: Nomad, variable: Variable) -> Json | None:
    with suppress(NotFoundError):
        return fetch(nomad, variable)
    return None


def fetch_as_allowed(nomad: Nomad, variable: Variable) -> Json:
    """Like `fetch`, but a token that may only list the variable gets it without its `Items`."""
    try:
        return fetch(nomad, variable)
    except NomadError as error:
        if not error.refuses_token:
            raise
        path = variable.path.strip("/")
        with suppress(NomadError):
            for entry in nomad.get_all("/v1/vars", namespace=variable.namespace, prefix=path):
                if entry["Path"] == path:
                    return dict(entry)
        error.detail += (
            "\n\nTo plan items_wo, the capability list is enough while the variable exists. But a "
            "list hides what the token may not see, so it cannot show that the variable is gone."
        )
        raise


def put(nomad: Nomad, variable: Variable, items: dict[str, str], current: Json) -> Json:
    """Replace `current`, which is empty for a new variable, and return what Nomad has stored."""
    index = current.get("ModifyIndex", 0)

    def landed() -> Json | None:
        now = find(nomad, variable)
        return now if now and now["ModifyIndex"] != index and now["Items"] == items else None

    # A management token can read a lock's ID, and with it would write past the holder.
    body = {key: value for key, value in current.items() if key != "Lock"} | {"Items": items}
    try:
        written = nomad.put(
            *_endpoint(variable), namespace=variable.namespace, cas=index, body=body, landed=landed
        )
    except NomadError as error:
        if error.status != _CONFLICT:
            raise
        if not current:
            raise ConflictError(variable) from None
        if now := find(nomad, variable):
            raise _refusal(variable, current, now) from None
        return put(nomad, variable, items, {})  # another state has just deleted its predecessor
    return {**written, "Items": items}


def delete(nomad: Nomad, variable: Variable, current: Json) -> None:
    try:
        nomad.delete(*_endpoint(variable), namespace=variable.namespace, cas=current["ModifyIndex"])
    except NomadError as error:
        if error.status != _CONFLICT:
            raise
        if now := find(nomad, variable):  # repeating a delete whose reply was lost conflicts too
            raise _refusal(variable, current, now) from None


def _endpoint(variable: Variable | VariableItems) -> list[str]:
    """Return a path template and its arguments, so that the slashes stay unescaped."""
    steps = variable.path.strip("/").split("/")
    return ["/v1/var" + "/{}" * len(steps), *steps]


def _refusal(variable: Variable, before: Json, now: Json) -> ProviderError:
    """Explain a 409. Not every token can see a lock, but nothing else refuses the right index."""
    if before["ModifyIndex"] != now["ModifyIndex"]:
        return ConflictError(variable)
    return ProviderError(
        "The variable is locked",
        f"Something holds the lock of {address(variable)}, as `nomad var lock` does, and Nomad "
        "lets nobody else write or delete it. It was left as it is. Apply again once the holder "
        "has released the lock, or has stopped and let it expire.",
    )
