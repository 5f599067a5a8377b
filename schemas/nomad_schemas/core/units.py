"""Durations and sizes, in the spellings that Nomad and the Go provider use."""

import re

SECOND = 10**9
_NANOSECONDS = {
    "ns": 1,
    "us": 10**3,
    "\N{MICRO SIGN}s": 10**3,
    "\N{GREEK SMALL LETTER MU}s": 10**3,
    "ms": 10**6,
    "s": SECOND,
    "m": 60 * SECOND,
    "h": 3600 * SECOND,
}
_PREFIXES = "kmgtpe"
_NUMBER = r"[0-9]+\.?[0-9]*|\.[0-9]+"
_LIMIT = 2**63


def _scaled(number: str, unit: int) -> int:
    """Multiply without floats, which would lose bytes in large sizes."""
    whole, _, fraction = number.partition(".")
    divisor: int = 10 ** len(fraction)
    return int(whole + fraction) * unit // divisor


def parse_duration(text: str) -> int:
    """Return the nanoseconds in a duration such as `1h30m`."""
    plain = text.strip().lower()
    digits = plain[1:] if plain.startswith(("+", "-")) else plain
    if digits == "0":
        return 0
    parts = re.findall(rf"({_NUMBER})([^0-9.]+)", digits)
    complete = parts and "".join(number + unit for number, unit in parts) == digits
    if not complete or any(unit.strip() not in _NANOSECONDS for _, unit in parts):
        raise ValueError('must be a duration such as "90s" or "1h30m" (units ns, us, ms, s, m, h)')
    total = sum(_scaled(number, _NANOSECONDS[unit.strip()]) for number, unit in parts)
    if total >= _LIMIT:
        raise ValueError("must be shorter than 292 years")
    return -total if plain.startswith("-") else total


def _decimal(amount: int, unit: int) -> str:
    whole, rest = divmod(amount, unit)
    return f"{whole}.{rest:0{len(str(unit)) - 1}d}".rstrip("0").rstrip(".")


def format_duration(nanoseconds: int) -> str:
    """Spell a duration as Nomad does: `1h0m0s`, `1.5s`, `300ms`."""
    if nanoseconds < 0:
        return "-" + format_duration(-nanoseconds)
    if 0 < nanoseconds < SECOND:
        unit = next(u for u in ("ms", "\N{MICRO SIGN}s", "ns") if nanoseconds >= _NANOSECONDS[u])
        return _decimal(nanoseconds, _NANOSECONDS[unit]) + unit
    minutes, rest = divmod(nanoseconds, _NANOSECONDS["m"])
    hours, minutes = divmod(minutes, 60)
    larger = f"{hours}h{minutes}m" if hours else f"{minutes}m" if minutes else ""
    return f"{larger}{_decimal(rest, SECOND)}s"


def parse_size(text: str) -> int:
    """Return the bytes in a size such as `10GB` or `20 GiB`."""
    plain = text.strip().lower().replace(",", "")
    match = re.fullmatch(rf"({_NUMBER})\s*(?:([{_PREFIXES}])(i?))?b?", plain)
    if match is None:
        raise ValueError('must be a size such as "500MB" or "20GiB"')
    number, prefix, binary = match.groups()
    power = _PREFIXES.index(prefix) + 1 if prefix else 0
    size = _scaled(number, (1024 if binary else 1000) ** power)
    if size >= _LIMIT:
        raise ValueError("must be smaller than 8 EiB")
    return size


def _binary_unit(power: int) -> str:
    return f"{_PREFIXES[power - 1].upper()}iB" if power else "B"


def round_size(size: int) -> str:
    """Spell a size as the Go provider does, which loses bytes: 10 GB gives `9.3 GiB`."""
    if size < 10:
        return f"{size} B"
    power = (size.bit_length() - 1) // 10
    amount = int(size / 1024**power * 10 + 0.5) / 10
    return f"{amount:.{1 if amount < 10 else 0}f} {_binary_unit(power)}"


def format_size(size: int) -> str:
    """Spell a size exactly: as the Go provider would if that is exact, else in a whole unit."""
    if size < _LIMIT // 2 and parse_size(rounded := round_size(size)) == size:
        return rounded
    units = [(1024**power, _binary_unit(power)) for power in range(7)]
    units += [(1000**power, f"{_PREFIXES[power - 1].upper()}B") for power in range(1, 7)]
    factor, name = max(unit for unit in units if size % unit[0] == 0)
    return f"{size // factor} {name}"
