"""Reading a module back with python-hcl2, which shares no code with what wrote it."""

import json
import re

import hcl2


def resources(folder):
    """Return each resource's body by its address."""
    return {
        f"{text(type_name)}.{text(name)}": body
        for file in folder.glob("*.tf")
        for resource in hcl2.loads(file.read_text()).get("resource", ())
        for type_name, named in resource.items()
        for name, body in named.items()
    }


def imports(file):
    blocks = hcl2.loads(file.read_text())["import"]
    return {reference(block["to"]): text(block["id"]) for block in blocks}


def arguments(body):
    return {name for name in body if not name.startswith("__")}


def text(literal):
    """Decode a quoted string, which must hold no template."""
    assert not re.search(r"(?<!\$)\$\{|(?<!%)%\{", literal)
    return json.loads(literal.replace("$${", "${").replace("%%{", "%{"))


def reference(expression):
    return re.fullmatch(r"\$\{(.*)}", expression)[1]


def files(folder, *patterns):
    found = (f for pattern in patterns or ["**/*"] for f in folder.glob(pattern) if f.is_file())
    return {str(file.relative_to(folder)): file.read_bytes().decode() for file in found}


def real_changes(planned):
    """Return the names of the attributes that each resource's change alters, if there are any.

    Terraform plans an update to mark a value as sensitive. That update also stores the text
    of a job whose source, as the import has found it, no longer gives the job.
    """

    def altered(change):
        before, after = change["before"] or {}, change["after"] or {}
        names = {name for name in before | after if before.get(name) != after.get(name)}
        is_marked = change["after_sensitive"].get("jobspec") or any(
            True in block.values() for block in change["after_sensitive"].get("hcl2", ())
        )
        return names - {"jobspec", "json", "hcl2"} if is_marked else names

    return {address: names for address, change in planned.items() if (names := altered(change))}
