from nomad_schemas.core.units import SECOND, parse_duration


def seconds(duration: str) -> float:
    return parse_duration(duration or "0s") / SECOND


def positive(duration: str) -> None:
    if seconds(duration) <= 0:
        raise ValueError("must be longer than zero")


def not_negative(duration: str) -> None:
    if seconds(duration) < 0:
        raise ValueError("cannot be negative")
