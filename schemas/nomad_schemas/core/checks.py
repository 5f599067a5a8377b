"""Checks for `attr(check=...)`. Each raises ValueError with the rule, never with the value."""

import re
from collections.abc import Callable, Sized


def length(least: int, most: int) -> Callable[[Sized], None]:
    def check(value: Sized) -> None:
        if not least <= len(value) <= most:
            raise ValueError(f"must be {least} to {most} characters long")

    return check


def at_least(least: int) -> Callable[[int], None]:
    def check(value: int) -> None:
        if value < least:
            raise ValueError(f"must be at least {least}")

    return check


def matches(pattern: str, rule: str) -> Callable[[str], None]:
    """Demand a full match. `rule` completes the sentence "It must ..."."""

    def check(value: str) -> None:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"must {rule}")

    return check
