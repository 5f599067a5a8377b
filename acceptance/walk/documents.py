"""The sections as Terraform's JSON syntax."""

from acceptance.renaming.ordering import CREATE_FIRST

ALIAS = "same_cluster"


def documents(sections, *, impatient=False):
    """With `impatient`, each wait soon ends."""
    alias = {"provider": {"nomad": {"alias": ALIAS}}}
    return [alias, *(each for section in sections for each in _of_section(section, impatient))]


def _resource(address, body):
    type_name, label = address.split(".")
    return {"resource": {type_name: {label: body}}}


def _of_section(section, impatient):
    now, replaced_each_run = section.now, {"triggers_replace": section.run_id}
    common = dict(section.kind.impatience if impatient else {})
    if now.aliased:
        common["provider"] = f"nomad.{ALIAS}"
    if now.deletes_last:
        addresses = [section.prefix + block.label for block in now.blocks]
        order = {"depends_on": addresses, "lifecycle": CREATE_FIRST}
        yield _resource(f"{section.scaffolding}dependent", replaced_each_run | order)
    elif now.deletes_first:
        common["depends_on"] = [f"{section.scaffolding}dependency"]
        yield _resource(f"{section.scaffolding}dependency", replaced_each_run)
    for block in now.blocks:
        yield from _of_block(section, block, common)
    for old, new in section.moves.items():
        yield {"moved": {"from": old, "to": new}}
    instances = section.instances()
    for address, name in section.imports.items():
        if address in instances and (seen := section.kind.look(name)) and seen.import_id:
            yield {"import": {"to": address, "id": seen.import_id}}


def _of_block(section, block, common):
    kind, source = section.kind, section.scaffolding + block.label
    local = f"{section.key}_{block.label}"
    each = [kind.arguments(name, section.content(block, name)) for name in block.names]
    table = [{key: one[key] for key in kind.naming + kind.varying} for one in each]
    index = "each.value" if block.key_prefix else "count.index" if block.counted else 0

    def value(key):
        known = f"${{local.{local}[{index}].{key}}}"
        if key not in block.unknown:
            return known
        if block.known_beginning:
            return f"{known}${{{source}.output}}"
        return f"${{{source}.output[{index}].{key}}}"

    options = {
        "count": block.counted and len(each),
        "for_each": block.key_prefix and {key: i for i, key in enumerate(block.keys)},
        "lifecycle": block.create_before_destroy and CREATE_FIRST,
        "allow_replacement": block.allow_replacement,
    }
    body = each[0] | {key: value(key) for key in table[0]} | common
    yield {"locals": {local: table}}
    yield _resource(section.prefix + block.label, body | {k: v for k, v in options.items() if v})
    if block.unknown:
        late = "" if block.known_beginning else table
        yield _resource(source, {"input": late, "triggers_replace": section.run_id})
