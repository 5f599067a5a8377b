"""The objects that this run has created.

After a rename, or under create_before_destroy, the old instance names the same object as the new
one, and its delete must leave that alone.
"""

from weakref import WeakKeyDictionary

from nomad_provider.session import Session

_CREATED = WeakKeyDictionary[Session, set[tuple[str, ...]]]()


def created_in(session: Session) -> set[tuple[str, ...]]:
    return _CREATED.setdefault(session, set())
