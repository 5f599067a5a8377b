"""What `terraform state`, `taint` and `untaint` do, without the time that a command takes."""

import base64
import json


def instances(state, prefix):
    """Yield each address that begins so, with its record. A deposed object shares its address."""
    for resource in state["resources"]:
        block = f"{resource['type']}.{resource['name']}"
        for instance in resource["instances"] if block.startswith(prefix) else ():
            index = f"[{json.dumps(instance['index_key'])}]" if "index_key" in instance else ""
            yield block + index, instance


def swapped_out(instance):
    """Return the attributes of the old object that an update has yet to destroy, if any."""
    private = json.loads(base64.b64decode(instance.get("private", "")) or "null") or {}
    return private.get("nomad_python", {}).get("deposed", [None])[0]


def is_aliased(state, address):
    block = address.partition("[")[0]
    (found,) = (r for r in state["resources"] if f"{r['type']}.{r['name']}" == block)
    return not found["provider"].endswith("]")


def _save(terraform, state):
    if "serial" in state:
        terraform.state_file.write_text(json.dumps(state))


def taint(terraform, addresses):
    state = terraform.stored()
    for address, instance in instances(state, ""):
        if address in addresses and "deposed" not in instance:
            instance["status"] = "tainted"
    _save(terraform, state)


def untaint(terraform, prefix):
    state = terraform.stored()
    for _, instance in instances(state, prefix):
        instance.pop("status", None)
    _save(terraform, state)


def forget(terraform, *prefixes):
    state = terraform.stored()
    for address, instance in instances(state, ""):
        instance["forgotten"] = address.startswith(prefixes)
    for resource in state["resources"]:
        resource["instances"] = [i for i in resource["instances"] if not i.pop("forgotten")]
    state["resources"] = [resource for resource in state["resources"] if resource["instances"]]
    _save(terraform, state)
