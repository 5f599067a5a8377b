import random

import pytest

from nomad_schemas.core.units import (
    SECOND,
    format_duration,
    format_size,
    parse_duration,
    parse_size,
    round_size,
)


def amounts():
    """Numbers of every magnitude, round ones included."""
    chance = random.Random(1)
    for _ in range(2000):
        unit = chance.choice((1, 1000, 1024)) ** chance.randrange(6)
        yield chance.getrandbits(chance.randrange(1, 63)) // unit * unit


def respelt(text, chance):
    return "".join(chance.choice((c.lower(), c.upper())) for c in text).center(len(text) + 2)


def test_a_size_survives_spelling_and_respelling():
    chance = random.Random(2)
    for size in amounts():
        text = format_size(size)
        assert parse_size(text) == parse_size(respelt(text.replace(" ", ""), chance)) == size


def test_a_duration_survives_spelling_and_respelling():
    chance = random.Random(3)
    for length in amounts():
        assert parse_duration(format_duration(-length)) == -length
        assert parse_duration(respelt(format_duration(length), chance)) == length


@pytest.mark.parametrize(
    ("text", "size", "rounded"),
    [
        ("0GiB", 0, "0 B"),
        ("1,024", 1024, "1.0 KiB"),
        ("10GB", 10**10, "9.3 GiB"),
        ("20480 MiB", 20 << 30, "20 GiB"),
        ("1.5g", 1_500_000_000, "1.4 GiB"),
        ("9007199254740993", 2**53 + 1, "8.0 PiB"),
    ],
)
def test_sizes(text, size, rounded):
    assert (parse_size(text), round_size(size)) == (size, rounded)


@pytest.mark.parametrize(
    ("text", "seconds", "canonical"),
    [("0", 0, "0s"), ("90m", 5400, "1h30m0s"), ("1.5s", 1.5, "1.5s"), (".3s", 0.3, "300ms")],
)
def test_durations(text, seconds, canonical):
    assert parse_duration(text) == round(seconds * SECOND)
    assert format_duration(parse_duration(text)) == canonical


@pytest.mark.parametrize("text", ["GiB", "-1GiB", "1 gigabyte", "1.2.3MB", "1e3", "8EiB"])
def test_bad_sizes(text):
    with pytest.raises(ValueError, match="must be"):
        parse_size(text)


@pytest.mark.parametrize("text", ["5", "1d", "h", "1h30", "--1s", "3000000h"])
def test_bad_durations(text):
    with pytest.raises(ValueError, match="must be"):
        parse_duration(text)
