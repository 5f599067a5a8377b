"""Saying what is wrong with a text whose fault its author cannot see."""

import json
import unicodedata


def why_not_utf8(content: bytes) -> str:
    """Name the encoding of a file, as a clause. Say nothing if it is UTF-8."""
    if not (encoding := json.detect_encoding(content)).startswith("utf-8"):
        return f"it seems to be saved as {encoding.upper()}, and must be UTF-8"
    try:
        content.decode()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        return f"line {line} is not UTF-8, so the file may be saved as Windows-1252 or the like"
    return ""


def odd_character(text: str, offset: int) -> str:
    """Return a sentence on the character at a syntax error, unless it is an ordinary one."""
    character = text[offset : offset + 1]
    if character == "\0":
        return "It has a NUL character, as a file that is saved as UTF-16 has. Save it as UTF-8."
    if character.isascii() and (character.isprintable() or character in "\t\r\n"):
        return ""
    name = unicodedata.name(character, "a control character").lower()
    return f"It has the character U+{ord(character):04X} ({name}) outside a string. Replace that."
