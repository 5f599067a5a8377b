"""The part of a zip that no edit of the provider changes: Python, libraries and notices."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_STORED, ZipFile

from tools.bundle import MODULES, PREFIX, PYTHON, PYTHON_STEM, downloads
from tools.bundle.archive import add_files
from tools.bundle.binaries import shrink
from tools.bundle.modules import compile_in_place, copy_modules
from tools.bundle.notices import add_notices
from tools.bundle.targets import Target
from tools.programs import fetched

#: Library: the version in the name by which it is loaded.
_LIBRARIES = {"crypto": 3, "ffi": 8, "mpdec": 4, "ssl": 3, "z": 1}
_LINUX_LIBRARIES = {**_LIBRARIES, "gcc_s": 1, "stdc++": 6}
_GLIBC_LIBRARIES = {
    "c": 6,
    "dl": 2,
    "m": 6,
    "pthread": 0,
    "rt": 1,
    "util": 1,
    "nss_dns": 2,
    "nss_files": 2,
    "resolv": 2,  # which libc loads to resolve a name
}
_WINDOWS_DLLS = (
    *("ffi-8", "libcrypto-3-x64", "libmpdec-4", "libssl-3-x64", "zlib"),
    *("vcruntime140", "vcruntime140_1"),
)


def runtime_zip(target: Target) -> Path:
    recipe = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    name = downloads.named_after(f"runtime-{target.name}", recipe, downloads.wheel_pins(target))
    return fetched(name, lambda folder: _write(folder / "runtime.zip", target)) / "runtime.zip"


def _write(file: Path, target: Target) -> None:
    file.parent.mkdir()
    with TemporaryDirectory(dir=file.parent) as scratch, ZipFile(file, "w") as archive:
        bundle = Path(scratch, "bundle")
        with ThreadPoolExecutor() as pool:
            steps = [
                pool.submit(_add_python, bundle, Path(scratch, "standard"), target),
                pool.submit(_add_wheels, bundle, target),
                pool.submit(_add_binaries, bundle / PREFIX, target),
            ]
        for step in steps:
            step.result()
        add_notices(bundle, target)
        add_files(archive, bundle)


def _add_python(bundle: Path, staged: Path, target: Target) -> None:
    """Put the standard library where Python looks for it: in one zip, but for its binaries."""
    python = downloads.packages(target) / "python"
    if target.is_windows:
        copy_modules(python / "Lib", staged, target)
        copy_modules(python / "DLLs", staged / "lib-dynload", target)
    else:
        copy_modules(python / "lib" / f"python{PYTHON}", staged, target)
    (bundle / MODULES).mkdir(parents=True, exist_ok=True)
    extensions = (staged / "lib-dynload").rename(bundle / MODULES / "lib-dynload")
    shrink(list(extensions.iterdir()), target)
    compile_in_place(staged, docstrings=False)
    with ZipFile(bundle / PREFIX / "lib" / f"{PYTHON_STEM}.zip", "w") as archive:
        add_files(archive, staged, ZIP_STORED)  # or inflating modules is a tenth of a launch


def _add_wheels(bundle: Path, target: Target) -> None:
    staged = bundle.with_name("wheels")
    copy_modules(downloads.wheels(target), staged, target)
    shrink(list(staged.rglob("*.so")), target)
    compile_in_place(staged)
    shutil.copytree(staged, bundle / MODULES, dirs_exist_ok=True)


def _add_binaries(prefix: Path, target: Target) -> None:
    packages, wanted = downloads.packages(target), _binaries(target)
    for place, pattern in wanted.items():
        (source,) = packages.glob(pattern)
        (prefix / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, prefix / place)  # not as a link, which Terraform unpacks as text
    shrink([prefix / place for place in wanted], target)
    if target.is_windows:
        # With this file beside its DLL, Python looks nowhere else, not even in the registry.
        folders = (f"{PYTHON_STEM}.zip", f"python{PYTHON}", f"python{PYTHON}\\lib-dynload")
        paths = "".join(f"..\\lib\\{folder}\n" for folder in folders)
        (prefix / "bin" / f"{PYTHON_STEM}._pth").write_text(paths)


def _binaries(target: Target) -> dict[str, str]:
    """Return where each goes, and a pattern for where it is in the packages."""
    if target.is_windows:
        wanted = {f"bin/{name}.dll": f"python/{name}.dll" for name in (PYTHON_STEM, "python3")}
        return wanted | {f"bin/{name}.dll": f"*/Library/bin/{name}.dll" for name in _WINDOWS_DLLS}
    wanted = {f"bin/python{PYTHON}": f"python/bin/python{PYTHON}"}
    if target.is_linux:
        wanted |= {f"lib/{name}": f"*/lib/{name}" for name in _sonames(_LINUX_LIBRARIES)}
        glibc = (*_sonames(_GLIBC_LIBRARIES), Path(target.loader).name)
        wanted |= {f"glibc/{name}": f"*/*/sysroot/lib64/{name}" for name in glibc}
        return wanted | {"glibc/getconf": "*/*/sysroot/usr/bin/getconf"}
    names = (f"lib/lib{name}.{version}.dylib" for name, version in _LIBRARIES.items())
    return wanted | {name: f"*/{name}" for name in names}


def _sonames(libraries: dict[str, int]) -> list[str]:
    return [f"lib{name}.so.{version}" for name, version in libraries.items()]
