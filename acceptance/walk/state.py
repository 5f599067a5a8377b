"""What `terraform state`, `taint` and `untaint` do, without the time that a command takes."""

import json


def instances(state, type_name):
    """Yield each address with its record. A deposed object has the address of its successor."""
    for resource in state["resources"]:
        for instance in resource["instances"] if resource["type"] == type_name else ():
            index = f"[{instance['index_key']}]" if "index_key" in instance else ""
            yield f"{type_name}.{resource['name']}{index}", instance


def _save(terraform, state):
    if "serial" in state:
        terraform.state_file.write_text(json.dumps(state))


def set_tainted(terraform, type_name, addresses):
    state = terraform.stored()
    for address, instance in instances(state, type_name):
        if address in addresses and "deposed" not in instance:
            instance["status"] = "tainted"
        else:
            instance.pop("status", None)
    _save(terraform, state)


def forget(terraform, type_name, scaffolding):
    state = terraform.stored()
    state["resources"] = [
        resource
        for resource in state["resources"]
        if resource["type"] != type_name and not resource["name"].startswith(scaffolding)
    ]
    _save(terraform, state)


def forget_handed_over(terraform, type_name, aliased):
    """Drop each instance of the other provider block whose object the one in use has too."""
    state, in_use, others = terraform.stored(), [], []
    for resource in state["resources"]:
        if resource["type"] == type_name:
            has_alias = not resource["provider"].endswith("]")
            (in_use if has_alias == aliased else others).append(resource)
    held = {each["attributes"]["id"] for resource in in_use for each in resource["instances"]}
    for resource in others:
        kept = [each for each in resource["instances"] if each["attributes"]["id"] not in held]
        resource["instances"] = kept
    _save(terraform, state)
