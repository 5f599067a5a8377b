"""This machine's zip, running."""

import ast
import re
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from acceptance.installing.packaging.launch import launched
from acceptance.support import CREATE
from acceptance.support.jobspecs import idle
from nomad_provider import __version__
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Action, DataSource, Ephemeral, Resource
from nomad_provider.install.names import EXECUTABLE, PLATFORM
from nomad_provider.plugin.schema import identity_schemas, provider_schema
from tools.bundle import MODULES, PREFIX, PYTHON, SOURCES
from tools.bundle.modules import is_left_out, module_name
from tools.bundle.targets import TARGETS

VALIDATIONS = {
    Resource: "ValidateResourceConfig",
    DataSource: "ValidateDataResourceConfig",
    Ephemeral: "ValidateEphemeralResourceConfig",
    Action: "ValidateActionConfig",
}
# What a command line or a provider may come to need, whether or not the source imports it yet.
STAPLES = (
    *("argparse", "asyncio", "concurrent.futures", "configparser", "csv", "decimal", "difflib"),
    *("encodings.cp1252", "encodings.idna", "encodings.utf_16", "encodings.utf_8_sig", "fractions"),
    *("getpass", "glob", "graphlib", "gzip", "importlib.resources", "logging", "pprint", "secrets"),
    *("shutil", "statistics", "subprocess", "tarfile", "textwrap", "tomllib", "uuid", "zipfile"),
)
IMPORT_EACH = """
import sys
for name in sys.argv[1:]:
    try:
        __import__(name)
    except ImportError as error:
        print(name, error)
"""


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def load_every_type(plugin):
    for kind, method in VALIDATIONS.items():
        for name in catalog.everything(kind):
            failures = [s for s in plugin.validate(method, name) if re.match("Unk|Unexp", s)]
            assert not failures, name


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level and node.module != "_typeshed":
            yield node.module


def modules_to_import(unpacked, target):
    """Name all that the zip holds, and all that our part of it imports."""
    named = {
        name
        for source in SOURCES
        for file in source.rglob("*.py")
        if not is_left_out(module_name(file.relative_to(source)), target)
        for name in imported_by(file)
    }
    assert {"grpc", "ssl"} <= named
    with ZipFile(next(unpacked.glob(f"{PREFIX}/lib/python*.zip"))) as standard:
        files = [*map(Path, standard.namelist())]
    files += (file.relative_to(unpacked / MODULES) for file in (unpacked / MODULES).rglob("*.pyc"))
    bundled = {".".join(f.with_suffix("").parts).removesuffix(".__init__") for f in files}
    return sorted({*named, *bundled, *STAPLES})


def failed_imports(unpacked, *python):
    names = modules_to_import(unpacked, TARGETS[PLATFORM])
    command = [*python, "-I", "-S", "-B", "-c", IMPORT_EACH, *names]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_it_applies_a_job(terraform, nomad, name):
    """The release workflow runs this on every platform."""
    terraform.declare("resource", "nomad_job", "this", jobspec=idle(name))
    terraform.apply({"nomad_job.this": CREATE})
    assert nomad.get("/v1/job/{}", name)["Type"] == "service"


def test_it_serves_the_schema_of_this_source(unpacked):
    with launched(unpacked / EXECUTABLE) as plugin:
        assert plugin.call("GetProviderSchema") == provider_schema()
        assert plugin.call("GetResourceIdentitySchemas") == identity_schemas()


def test_nothing_is_left_out_that_the_source_or_a_bundled_module_imports(unpacked):
    assert failed_imports(unpacked, unpacked / PREFIX / "bin" / f"python{PYTHON}") == ""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_loads_the_hosts_glibc_and_nothing_else_of_the_hosts(unpacked, tmp_path):
    (tmp_path / "libstdc++.so.6").write_text("not a library")
    with launched(unpacked / EXECUTABLE, PATH="", LD_LIBRARY_PATH=str(tmp_path)) as plugin:
        load_every_type(plugin)
        process = Path(f"/proc/{plugin.process.pid}")
        mapped = re.findall(r" (/.*\.so[.\d]*)$", (process / "maps").read_text(), re.MULTILINE)
    foreign = [Path(file).name for file in mapped if not Path(file).is_relative_to(unpacked)]
    libraries = {re.match("[a-z]+", name)[0] for name in foreign}
    assert (
        {"libc"} <= libraries <= {"ld", "libc", "libdl", "libm", "libpthread", "librt", "libutil"}
    )


def test_it_runs_through_a_link_but_not_apart_from_its_zip(unpacked, tmp_path):
    (tmp_path / "absolute").symlink_to(unpacked / EXECUTABLE)
    (tmp_path / "relative").symlink_to("absolute")
    (tmp_path / "copy").write_bytes((unpacked / EXECUTABLE).read_bytes())

    def version(name):
        command = ["sh", name, "--version"]
        return subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True).stdout

    assert __version__ in version("relative")
    assert "Keep this file with the rest of its zip" in version("copy")


def test_it_ignores_the_users_python_and_leaves_its_folder_alone(unpacked, tmp_path):
    for name in ("grpc", "json", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('this is the user's module')")
    variables = {
        **dict.fromkeys(("PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE"), str(tmp_path)),
        **dict.fromkeys(("PYTHONEXECUTABLE", "__PYVENV_LAUNCHER__"), sys.executable),
        "PYTHONPLATLIBDIR": "elsewhere",
        **dict.fromkeys(("PYTHONVERBOSE", "PYTHONDEVMODE", "PYTHONPROFILEIMPORTTIME"), "1"),
        "PYTHONIOENCODING": "utf-16",
        "LC_ALL": "C",
    }
    before = files_in(unpacked)
    with launched(unpacked / EXECUTABLE, **variables) as plugin:
        load_every_type(plugin)
        assert plugin.shut_down() == ""
    assert files_in(unpacked) == before
