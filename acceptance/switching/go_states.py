"""Volumes as the Go provider left them: in the state, in the configuration and in Nomad."""

import json
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from acceptance.volume_safety.support import CSI, CSI_PATH, EXTERNAL, new_disk, plant, write_csi
from nomad_schemas.core.units import parse_size
from tools import ROOT
from tools.dev_agent import clean_environment

FILES = sorted((ROOT / "tests/compat/states").glob("*_volume*.json"))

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


def load(file, volume_id):
    """Read a state file, with names that fit the test's agent. The label is the volume's ID."""
    text = file.read_text()
    names = {"data": volume_id, "example": volume_id, "vol-0001": volume_id}
    for old, new in {**names, "example-csi": "hostpath"}.items():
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
    seed(terraform, address, stored, record["schema_version"], record["private"])
    file = plant(csi_root / "volumes" / live["ExternalID"])
    return Inherited(address, record["config"], stored, live, file)


def inherit_all(terraform, csi_root, name, types=None):
    """Inherit every file's volume, also as it was stored before its first refresh."""
    records = []
    for index, file in enumerate(FILES):
        records.append(load(file, f"{name}-{index}"))
        if records[-1]["differs_before_first_refresh"]:
            records.append(load(file, f"{name}-{index}-new"))
            _before_first_refresh(records[-1])
    return [inherit(terraform, csi_root, r) for r in records if not types or r["type"] in types]
