"""Programs from conda-forge that only these tests need, and so `make setup` leaves out."""

from tools.programs import package

_PINS = {
    "actionlint": ("actionlint", "1.7.12"),
    "git": ("git", "2.56.0"),
    "gpg": ("gnupg", "2.5.18"),
    "shellcheck": ("shellcheck", "0.11.0"),
}


def pinned(name):
    return package(*_PINS[name]) / "bin" / name
