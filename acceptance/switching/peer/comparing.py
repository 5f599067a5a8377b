"""Where two providers' plans, states and objects differ. No function here asks anything."""

import json
import re

UNKNOWN, ABSENT = "(known after apply)", "(absent)"

# What no two clusters, or two moments, have in common.
_ARBITRARY_TEXT = {
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}": "UUID",
    r"/tmp/nomad\w+(/NomadClient\d+)?": "FOLDER",
    r"127\.0\.0\.1:\d+": "ADDRESS",
    r"20\d\d-\d\d-\d\d": "DATE",
    r"\d\d:\d\d:\d\d(\.\d+)?": "TIME",
}
_ARBITRARY_NUMBER = re.compile(r".*(index|(create|modify|submit)_?time)", re.IGNORECASE)


def without_arbitrary(value, name=""):
    """Replace IDs, times and indexes with placeholders that keep their type and format."""
    if isinstance(value, dict):
        return {key: without_arbitrary(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [without_arbitrary(item) for item in value]
    if _ARBITRARY_NUMBER.fullmatch(name) and str(value).isdigit():
        return type(value)(bool(int(value)) * 1)
    if isinstance(value, str):
        for pattern, placeholder in _ARBITRARY_TEXT.items():
            value = re.sub(pattern, placeholder, value)
    return value


def in_order(value, name=""):
    """Sort the lists that the Go provider builds from a map or a set, in no fixed order."""
    if isinstance(value, dict):
        return {key: in_order(item, key) for key, item in value.items()}
    if not isinstance(value, list):
        return value
    items = [in_order(item) for item in value]
    if name in ("drivers", "host_volumes", "Policies"):
        items.sort(key=lambda item: json.dumps(item, sort_keys=True))
    return items


def content_of(document):
    """Drop what means nothing to Nomad: fields that are empty, and hashes that cover IDs."""
    if isinstance(document, list):
        return [content_of(item) for item in document]
    if not isinstance(document, dict):
        return document
    fields = {key: content_of(value) for key, value in document.items() if key != "Hash"}
    return {key: value for key, value in fields.items() if value not in (None, [], {})}


def differences(go, ours, path):
    """Yield a path and both values, wherever they differ."""
    if isinstance(go, dict) and isinstance(ours, dict):
        for key in {**go, **ours}:
            yield from differences(go.get(key, ABSENT), ours.get(key, ABSENT), f"{path}.{key}")
    elif isinstance(go, list) and isinstance(ours, list) and len(go) == len(ours):
        for index, pair in enumerate(zip(go, ours, strict=True)):
            yield from differences(*pair, f"{path}.{index}")
    elif go != ours:
        yield path, go, ours


def only_attributes_of(block, attributes):
    """Keep what a schema declares, which leaves out the attributes that only we have."""
    if isinstance(attributes, list):
        return [only_attributes_of(block, item) for item in attributes]
    if not isinstance(attributes, dict):
        return attributes
    blocks = block.get("block_types", {})
    return {
        name: only_attributes_of(blocks[name]["block"], value) if name in blocks else value
        for name, value in attributes.items()
        if name in blocks or name in block.get("attributes", {})
    }


def with_unknowns(after, unknown):
    """Join a planned change's `after` and `after_unknown`."""
    if unknown is True:
        return UNKNOWN
    if isinstance(unknown, dict) and isinstance(after, dict):
        return {key: with_unknowns(after.get(key), unknown.get(key)) for key in after | unknown}
    if isinstance(unknown, list) and isinstance(after, list):
        return [with_unknowns(*pair) for pair in zip(after, unknown, strict=True)]
    return after


def known_only_to_go(go_plan, our_plan, go_state, path):
    """Yield what the Go provider foretold rightly, and our plan left unknown.

    Its SDK lets a plan be wrong, which Terraform allows no other provider.
    """
    for name, go_value in go_plan.items():
        if name in our_plan and not any(differences(go_value, go_state[name], "")):
            found = differences(go_value, our_plan[name], f"{path}.{name}")
            yield from (each for each in found if each[2] == UNKNOWN)
