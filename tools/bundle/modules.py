"""Which Python modules the zip holds, and their bytecode.

Terraform hashes the whole installed folder on every command, so what no provider or command line
has a use for is left out. A test imports, in the zip, all that the source names.
"""

import shutil
import subprocess
from fnmatch import fnmatchcase
from pathlib import Path

from nomad_provider.install.names import PLATFORM
from tools.bundle import PYTHON, downloads
from tools.bundle.targets import TARGETS, Target

# Each is a module or a package, with all that is in it.
_LEFT_OUT = """
    test _test* _ctypes_test _xx* xx* __hello__ __phello__ antigravity this unittest doctest
    ensurepip venv site-packages config-* zipapp _sysconfigdata_[a-z]* _aix_support _android_support
    _ios_support idlelib tkinter _tkinter turtle* curses _curses* _pyrepl readline rlcompleter
    pydoc pydoc_data pdb bdb profile cProfile _lsprof pstats trace modulefinder pyclbr tabnanny
    pickletools multiprocessing _multiprocessing _posixshmem concurrent.futures.process _interp*
    sqlite3 _sqlite3 dbm shelve xml xmlrpc pyexpat _elementtree plistlib bz2 _bz2 lzma _lzma
    ftplib imaplib poplib smtplib mailbox wave webbrowser wsgiref syslog optparse
    _pydatetime _pydecimal _pyio _uuid _multibytecodec _codecs_*
    encodings.big5* encodings.cp932 encodings.cp949 encodings.cp950 encodings.euc_* encodings.gb*
    encodings.hz encodings.iso2022_* encodings.johab encodings.shift_* encodings.mac_*
    encodings.bz2_codec *.__main__

    bin cffi pycparser tf.tests tf.[!t_]* grpc.beta grpc.framework urllib3.contrib.emscripten
    urllib3.contrib.pyopenssl urllib3.http2.connection google.protobuf.internal._parameterized
    google.protobuf.internal.testing_refleaks google.protobuf.[!d]*_pb2 google.protobuf.any
    google.protobuf.duration* google.protobuf.timestamp google.protobuf.proto*
    google.protobuf.json_format google.protobuf.service* google.protobuf.compiler
    google.protobuf.testdata google.protobuf.util cryptography.fernet cryptography.cobblestone
    cryptography.*.kdf cryptography.*.twofactor cryptography.*.pkcs* cryptography.*.ocsp
    cryptography.*.hpke cryptography.*.keywrap cryptography.*.cmac cryptography.*.poly1305
    hcl2 lark.tools lark.__pyinstaller lark.ast_utils lark.reconstruct lark.tree_*
""".split()  # noqa: SIM905
_NOT_ON_POSIX = [
    *("encodings.mbcs", "encodings.oem", "asyncio.windows_*", "nomad_provider.host.windows*"),
]
_NOT_ON_WINDOWS = [
    *("asyncio.unix_events", "pty", "tty", "winsound", "nomad_provider.host.posix"),
    "_wmi",  # the `platform` module would use it for a slow query, and does well without
]


def is_left_out(name: str, target: Target) -> bool:
    patterns = _LEFT_OUT + (_NOT_ON_WINDOWS if target.is_windows else _NOT_ON_POSIX)
    return any(fnmatchcase(name, each) or fnmatchcase(name, f"{each}.*") for each in patterns)


def module_name(file: Path) -> str:
    """Name a file's module by its path below a folder of sys.path."""
    parts = [*file.parent.parts, file.name.partition(".")[0]]
    return ".".join(part for part in parts if part != "lib-dynload")


def copy_modules(source: Path, folder: Path, target: Target) -> None:
    for file in source.rglob("*"):
        relative = file.relative_to(source)
        if file.suffix in (".py", ".so", ".pyd") and not is_left_out(module_name(relative), target):
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, folder / relative)


def compile_in_place(folder: Path, *, docstrings: bool = True) -> None:
    """Replace source with bytecode, since a launch may not write any: it would alter the hash.

    Bytecode is the same for every platform and patch release, so this machine's Python serves.
    """
    python = downloads.packages(TARGETS[PLATFORM]) / "python" / "bin" / f"python{PYTHON}"
    command = [
        # Whether the compiler's own modules come from a cache would show in the bytes it writes.
        *(python, "-I", "-S", "-B", "-X", "pycache_prefix=/dev/null"),
        *("-m", "compileall", "-q", "-b", "-o", "0" if docstrings else "2"),
        *("--invalidation-mode", "unchecked-hash", "-s", folder, folder),
    ]
    subprocess.run(command, check=True)
    for file in folder.rglob("*.py"):
        file.unlink()
