"""Data that the configuration still names, or that a job uses, is never deleted."""

from pathlib import Path

import pytest

from acceptance.renaming.ordering import SOURCE, move, unknown
from acceptance.support import CREATE, DELETE, Expression, late
from acceptance.support.jobspecs import jobspec
from acceptance.volume_safety.support import (
    CSI,
    CSI_PATH,
    EXTERNAL,
    HOST,
    HOST_PATH,
    HOST_REGISTRATION,
    LEGACY,
    REGISTRATION,
    WRITER,
    csi_arguments,
    host_arguments,
    new_disk,
    plant,
    write_csi,
)
from tools.dev_agent import wait_for

ARGUMENTS = {CSI: csi_arguments, HOST: host_arguments}
MIGHT_BE_A_RENAME = "The volume might be deleted and created again"


@pytest.fixture
def folder_of(nomad, csi_root):
    """Return a function that finds the data of the volume that has a name now, or None."""

    def find(type_name, name):
        if type_name == CSI:
            volume = nomad.find(CSI_PATH, name)
            return volume and csi_root / "volumes" / volume["ExternalID"]
        found = (v for v in nomad.get("/v1/volumes", type="host") if v["Name"] == name)
        return next((Path(nomad.get(HOST_PATH, v["ID"])["HostPath"]) for v in found), None)

    return find


@pytest.mark.both_clis
def test_a_rename_writes_nothing(terraform, nomad, proxy, csi_root, tmp_path, name):
    def registered(suffix):
        return csi_arguments(f"{name}-{suffix}", external_id=new_disk(csi_root, f"{name}-{suffix}"))

    terraform.use(proxy)
    write_csi(nomad, f"{name}-source")
    place = {"node_id": nomad.node_id, "host_path": str(tmp_path), "capability": WRITER}
    estate = {
        CSI: csi_arguments(name),
        EXTERNAL: csi_arguments(f"{name}-external"),
        REGISTRATION: registered("registered"),
        LEGACY: registered("legacy"),
        HOST: host_arguments(name),
        HOST_REGISTRATION: {"name": f"{name}-registered", **place},
        "nomad_csi_snapshot": {"name": name, "volume_id": f"{name}-source"},
    }
    for type_name, arguments in estate.items():
        terraform.declare("resource", type_name, "old", **arguments)
    terraform.try_apply().succeeded()
    writes = len(proxy.seen("(PUT|DELETE) .*"))

    for type_name, arguments in estate.items():
        terraform.remove("resource", type_name, "old")
        terraform.declare("resource", type_name, "new", **arguments)
    for flags in ([], ["-refresh=false"]):
        run = terraform.try_apply(*flags).failed("moved")
        # Terraform names no resource for an error in the plan of a destroy.
        for label in (name, *(f"{name}-{each}" for each in ("external", "registered", "legacy"))):
            assert f'Volume "{label}"' in run.errors
        for type_name in (HOST, HOST_REGISTRATION, "nomad_csi_snapshot"):
            assert terraform.state(f"{type_name}.old")["id"] in run.errors

    move(terraform, {f"{type_name}.old": f"{type_name}.new" for type_name in estate})
    terraform.apply({})
    assert len(proxy.seen("(PUT|DELETE) .*")) == writes


@pytest.fixture
def owner(terraform, nomad, name):
    """Return a function that declares a volume with data, of a type, under a label."""

    def declare(type_name, label, **more):
        place = {"node_id": nomad.node_id} if type_name == HOST else {}
        terraform.declare(
            "resource", type_name, label, **ARGUMENTS[type_name](name, **place, **more)
        )

    return declare


def test_a_rename_onto_a_provider_block_without_state(terraform, owner, folder_of, name):
    terraform.declare("provider", "nomad", alias="same_cluster")
    for type_name in ARGUMENTS:
        owner(type_name, "old")
    terraform.try_apply().succeeded()
    files = [plant(folder_of(type_name, name)) for type_name in ARGUMENTS]
    for type_name in ARGUMENTS:
        terraform.remove("resource", type_name, "old")
        owner(type_name, "new", provider="nomad.same_cluster")
    run = terraform.try_apply()
    assert [file.exists() for file in files] == [True, True]
    assert run.failed("`moved`").errors.count("The volume already exists") == len(ARGUMENTS)

    move(terraform, {f"{type_name}.old": f"{type_name}.new" for type_name in ARGUMENTS})
    terraform.apply({})


def test_a_volume_becomes_a_registration_on_a_provider_block_without_state(
    terraform, nomad, owner, folder_of, name
):
    terraform.declare("provider", "nomad", alias="same_cluster")
    owner(CSI, "old", capacity_min="1GiB")
    owner(HOST, "old")
    terraform.try_apply().succeeded()
    files = [plant(folder_of(type_name, name)) for type_name in ARGUMENTS]
    place = {"node_id": nomad.node_id, "host_path": str(files[1].parent), "capability": WRITER}
    registrations = {
        REGISTRATION: csi_arguments(name, external_id=files[0].parent.name),
        HOST_REGISTRATION: {"name": name, **place},
    }
    ids = [terraform.state(f"{type_name}.old")["id"] for type_name in ARGUMENTS]
    for old, (new, arguments) in zip(ARGUMENTS, registrations.items(), strict=True):
        terraform.remove("resource", old, "old")
        terraform.declare("resource", new, "new", provider="nomad.same_cluster", **arguments)
    run = terraform.try_apply()
    assert [file.exists() for file in files] == [True, True]
    assert run.failed("terraform state rm").errors.count("The volume already exists") == len(files)

    terraform.run("state", "rm", f"{CSI}.old", f"{HOST}.old").succeeded()
    for new, volume_id in zip(registrations, ids, strict=True):
        terraform.run("import", f"{new}.new", volume_id).succeeded()
    terraform.assert_settled()
    terraform.run("state", "rm", f"{HOST_REGISTRATION}.new").succeeded()  # it refuses a destroy
    nomad.delete(HOST_PATH, ids[1])


@pytest.mark.parametrize("type_name", ARGUMENTS)
def test_replacing_under_create_before_destroy(terraform, owner, folder_of, type_name, name):
    address, first = f"{type_name}.it", {"create_before_destroy": True}
    owner(type_name, "it", lifecycle=first, allow_replacement=True)
    terraform.try_apply().succeeded()
    file, volume_id = plant(folder_of(type_name, name)), terraform.state(address)["id"]
    terraform.try_apply(f"-replace={address}").failed("create_before_destroy")
    assert "deposed" not in terraform.instance(address)
    terraform.assert_settled()

    # Without the permission, the call looks like a rename from another provider block.
    owner(type_name, "it", lifecycle=first)
    terraform.try_apply(f"-replace={address}").failed("deposed", "terraform state rm")
    terraform.try_apply().failed()  # a retry in CI
    terraform.run("state", "rm", address).succeeded()
    terraform.run("import", address, volume_id).succeeded()
    terraform.assert_settled()
    assert file.exists()


def test_another_blocks_takeover_stops_the_delete(terraform, nomad, tmp_path, name):
    """The other provider block is like another state, which writes between plan and apply."""
    place = {"node_id": nomad.node_id, "host_path": str(tmp_path), "capability": WRITER}
    terraform.declare("resource", HOST_REGISTRATION, "it", name=name, **place)
    terraform.try_apply().succeeded()
    terraform.plan("-destroy", "-out=saved")

    other = terraform.sibling()
    other.declare("resource", HOST_REGISTRATION, "it", name=name, capacity="1GB", **place)
    other.try_apply().failed("another capacity", "terraform import")
    other.declare("resource", HOST_REGISTRATION, "it", name=name, **place)
    assert "moved" in other.try_apply().succeeded().warnings
    terraform.run("apply", "-json", "saved").failed("was changed after the plan was made")
    other.assert_settled()


def test_a_rename_while_the_name_is_unknown(terraform, folder_of, name):
    def rename(old, new, **more):
        for type_name, arguments in ARGUMENTS.items():
            terraform.remove("resource", type_name, old)
            terraform.declare("resource", type_name, new, **arguments(late(name), **more))

    for type_name, arguments in ARGUMENTS.items():
        terraform.declare("resource", type_name, "first", **arguments(name))
    terraform.try_apply().succeeded()
    files = [plant(folder_of(type_name, name)) for type_name in ARGUMENTS]

    rename("first", "second")
    run = terraform.try_apply()
    assert [file.exists() for file in files] == [True, True], "the data was deleted"
    run.failed(MIGHT_BE_A_RENAME, "`moved`", "allow_replacement")
    assert run.errors.count(MIGHT_BE_A_RENAME) >= len(ARGUMENTS), run.errors

    move(terraform, {f"{type_name}.first": f"{type_name}.second" for type_name in ARGUMENTS})
    assert not {CREATE, DELETE} & set(terraform.try_apply().succeeded().actions.values())
    terraform.assert_settled()
    assert all(file.exists() for file in files)

    move(terraform, {})
    rename("second", "third", allow_replacement=True)
    terraform.try_apply(*(f"-target={t}.second" for t in ARGUMENTS)).succeeded()
    terraform.apply({f"{t}.third": CREATE for t in ARGUMENTS})
    assert [(folder_of(t, name) / "precious").exists() for t in ARGUMENTS] == [False, False]


def test_a_count_shrinks_while_the_names_are_unknown(terraform, folder_of, name):
    def declare(label, each, **meta_arguments):
        for type_name, arguments in ARGUMENTS.items():
            terraform.declare("resource", type_name, label, **arguments(each), **meta_arguments)

    def owners(volume):
        files = ((folder_of(type_name, volume) or Path()) / "owner" for type_name in ARGUMENTS)
        return [file.read_text() if file.exists() else None for file in files]

    a, b = f"{name}-a", f"{name}-b"
    declare("these", Expression(f"{unknown(terraform, [a, b])}[count.index]"), count=2)
    terraform.try_apply().succeeded()
    for type_name in ARGUMENTS:
        for volume in (a, b):
            (folder_of(type_name, volume) / "owner").write_text(volume)

    names = unknown(terraform, [b])
    declare("these", Expression(f"{names}[count.index]"), count=1)
    run = terraform.try_apply()
    assert owners(b) == [b, b], "the volume that stays has lost its data"
    run.failed("`moved`")
    assert owners(a) == [a, a]

    # Once the names are known, a `moved` block says which volume stays.
    terraform.try_apply(f"-target={SOURCE}").succeeded()
    declare("these", a, count=0)
    declare("b", Expression(f"{names}[0]"))
    move(terraform, {f"{type_name}.these[1]": f"{type_name}.b" for type_name in ARGUMENTS})
    terraform.apply({f"{type_name}.these[0]": DELETE for type_name in ARGUMENTS})
    assert (owners(a), owners(b)) == ([None, None], [b, b])


def test_a_host_volume_that_is_mounted_per_alloc(terraform, nomad, folder_of, name):
    arguments = host_arguments(f"{name}[0]", timeouts={"delete": "1s"})
    terraform.declare("resource", HOST, "each", **arguments)
    terraform.try_apply().succeeded()
    file = plant(folder_of(HOST, f"{name}[0]"))
    mount = f'volume "data" {{\ntype = "host"\nsource = "{name}"\nper_alloc = true\n}}'
    nomad.run_job(jobspec(name, group=mount))
    try:
        wait_for(
            lambda: [a for a in nomad.live_allocations(name) if a["ClientStatus"] == "running"],
            "the job to run",
        )
        run = terraform.try_apply("-destroy")
        assert file.exists(), "the volume was deleted under the job"
        run.failed("The volume is in use", f'job "{name}"')
    finally:
        nomad.delete("/v1/job/{}", name)
    wait_for(lambda: not nomad.live_allocations(name), "the job to end")
    terraform.destroy()
    assert not file.exists()


def test_a_count_of_registrations_grows_at_its_front(terraform, nomad, tmp_path, name):
    """The new instance would take over the volume that the first one is about to rename."""

    def declare(each, **repetition):
        arguments = {
            "name": Expression(f'"{name}-${{{each}}}"'),
            "host_path": Expression(f'"{tmp_path}/${{{each}}}"'),
            "node_id": nomad.node_id,
            "capability": WRITER,
        }
        terraform.declare("resource", HOST_REGISTRATION, "each", **arguments, **repetition)

    for letter in "ab":
        (tmp_path / letter).mkdir()
    declare('["b"][count.index]', count=1)
    terraform.try_apply().succeeded()
    declare('["a", "b"][count.index]', count=2)
    terraform.try_plan().failed("moved", "for_each")
    volume_id = terraform.state(f"{HOST_REGISTRATION}.each")["id"]
    declare("each.key", for_each={"a": 1, "b": 1})
    move(terraform, {f"{HOST_REGISTRATION}.each[0]": f'{HOST_REGISTRATION}.each["b"]'})
    terraform.apply({f'{HOST_REGISTRATION}.each["a"]': CREATE})
    assert nomad.get(HOST_PATH, volume_id)["Name"] == f"{name}-b"


@pytest.mark.slow
def test_storage_that_another_namespace_has_registered(terraform, nomad, folder_of, name):
    """Nomad lists the CSI volumes of all namespaces to a token that may list those of one."""
    ours = 'namespace "default" { capabilities = ["csi-write-volume", "csi-read-volume"] }'
    terraform.declare("resource", CSI, "it", **csi_arguments(name))
    terraform.try_apply().succeeded()
    file = plant(folder_of(CSI, name))
    nomad.put("/v1/namespace", body={"Name": name})
    storage = {"ExternalID": file.parent.name, "Namespace": name}
    write_csi(nomad, f"{name}-theirs", CSI_PATH, **storage)

    rules = f'{ours}\nplugin {{ policy = "read" }}'
    terraform.environment["NOMAD_TOKEN"] = nomad.new_token(rules)
    assert f"{name}-theirs" in terraform.try_apply("-destroy").succeeded().warnings
    assert file.exists()
