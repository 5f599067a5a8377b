"""Volumes as the Go provider left them: in the state, in the configuration and in Nomad."""

import json
import re
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from acceptance.volume_safety.support import CSI, CSI_PATH, EXTERNAL, new_disk, plant, write_csi
from nomad_schemas.core.units import parse_size
from tools import ROOT
from tools.dev_agent import clean_environment

#: A folder for each release, with a configuration and the state that the release wrote for it.
CAPTURED = ROOT / "tests/compat/captured"
#: States worked out from the Go provider's source, for arguments that no captured one has.
DERIVED = ROOT / "tests/compat/states"

SECRETS = [{"type": "get_attr", "value": "secrets"}]


class Inherited(NamedTuple):
    address: str
    config: str
    attributes: dict
    #: The volume in Nomad, and a file in it.
    live: dict
    file: Path


def _request(stored):
    """Return the fields that the Go provider sent for a volume with these attributes."""
    modes = [
        {"AccessMode": c["access_mode"], "AttachmentMode": c["attachment_mode"]}
        for c in stored["capability"] or [stored]
    ]
    (options,) = stored["mount_options"] or [{}]
    required = [
        {"Segments": topology["segments"]}
        for request in stored["topology_request"]
        for topology in request["required"][0]["topology"]
    ]
    sizes = {
        f"RequestedCapacity{bound.title()}": stored.get(f"capacity_{bound}_bytes")
        or parse_size(stored.get(f"capacity_{bound}") or "0")
        for bound in ("min", "max")
    }
    return {
        **modes[0],
        **sizes,
        "RequestedCapabilities": modes,
        "RequestedTopologies": {"Required": required} if required else None,
        "MountOptions": {
            "FSType": options.get("fs_type"),
            "MountFlags": options.get("mount_flags"),
        },
        "Parameters": stored["parameters"],
        "Secrets": stored["secrets"],
    }


def _before_first_refresh(record):
    for path, value in record["differs_before_first_refresh"].items():
        *parents, key = (int(step) if step.isdigit() else step for step in path.split("."))
        holder = record["attributes"]
        for parent in parents:
            holder = holder[parent]
        holder[key] = value


def _captured_volumes(folder):
    """Yield a release's CSI volumes, except those that need a namespace to be made."""
    configuration = (folder / "main.tf").read_text()
    for resource in json.loads((folder / "state.json").read_text())["resources"]:
        type_name, name, (instance, *_) = resource["type"], resource["name"], resource["instances"]
        stored = instance["attributes"]
        if "volume_id" in stored and stored["namespace"] == "default":
            block = rf'^resource "{type_name}" "{name}" {{.*?^}}\n'
            config = re.search(block, configuration, re.MULTILINE | re.DOTALL)[0]
            config = re.sub(r'  type += "csi"\n', "", config)  # the current types have none
            record = {**instance, "type": type_name, "name": name, "config": config}
            yield f"v{folder.name}_{type_name}", record | {"differs_before_first_refresh": {}}


def _records():
    for folder in sorted(CAPTURED.iterdir()):
        yield from _captured_volumes(folder)
    for file in sorted(DERIVED.glob("*_volume*.json")):
        yield file.stem, json.loads(file.read_text())


#: The CSI volumes, by release and type, such as v2.6.1_nomad_volume or v2.6.1_nomad_volume_options.
RECORDS = dict(_records())


def load(key, volume_id):
    """Copy a record, with names that fit the test's agent. The label is the volume's ID."""
    record = RECORDS[key]
    text = json.dumps(record)
    own = (record["name"], record["attributes"]["id"], record["attributes"].get("external_id"))
    for old, new in {**dict.fromkeys(own, volume_id), "example-csi": "hostpath"}.items():
        text = text.replace(f'"{old}"', f'"{new}"').replace(f'\\"{old}\\"', f'\\"{new}\\"')
    return json.loads(text)


@cache
def _stores_marks(cli):
    """Terraform 1.5 does not store which attributes a schema calls sensitive."""
    shown = subprocess.check_output([cli, "version", "-json"], env=clean_environment())
    return not json.loads(shown)["terraform_version"].startswith("1.5.")


def seed(terraform, address, stored, version=0, private=None):
    marks = [SECRETS] if _stores_marks(terraform.cli) else []
    terraform.seed_state(
        address, stored, schema_version=version, private=private, sensitive_attributes=marks
    )


def assert_no_change_without_refresh(terraform, unmarked=()):
    """For a missing mark of sensitivity, which a refresh adds, the CLI plans an empty update."""
    for address, change in terraform.planned("-refresh=false").items():
        assert change["before"] == change["after"], address
        assert change["actions"] == ["no-op"] or (
            change["actions"] == ["update"] and address in unmarked
        ), address


def inherit(terraform, csi_root, record):
    """Make a record's volume in Nomad, and put it in the state."""
    stored, nomad = record["attributes"], terraform.agent
    volume_id, address = stored["id"], f"{record['type']}.{record['name']}"
    if record["type"] in (CSI, EXTERNAL):
        live = write_csi(nomad, volume_id, **_request(stored))
        stored.update({"external_id": live["ExternalID"]} if "external_id" in stored else {})
    else:
        storage = {"ExternalID": new_disk(csi_root, volume_id), "Context": stored["context"]}
        live = write_csi(nomad, volume_id, CSI_PATH, **storage, **_request(stored))
    seed(terraform, address, stored, record["schema_version"], record.get("private"))
    file = plant(csi_root / "volumes" / live["ExternalID"])
    return Inherited(address, record["config"], stored, live, file)


def inherit_all(terraform, csi_root, name, types=None):
    """Inherit every record's volume, also as it was stored before its first refresh."""
    records = []
    for index, key in enumerate(RECORDS):
        records.append(load(key, f"{name}-{index}"))
        if records[-1]["differs_before_first_refresh"]:
            records.append(load(key, f"{name}-{index}-new"))
            _before_first_refresh(records[-1])
    return [inherit(terraform, csi_root, r) for r in records if not types or r["type"] in types]
