"""Generate the Python module for protocol.proto."""

import sys
from pathlib import Path

from grpc_tools import protoc

from tools import ROOT


def compile_into(folder: Path) -> int:
    return protoc.main(
        [
            "protoc",
            f"--proto_path={ROOT / 'provider'}",
            f"--python_out={folder}",
            f"--pyi_out={folder}",
            "nomad_provider/plugin/protocol.proto",
        ]
    )


if __name__ == "__main__":
    sys.exit(compile_into(ROOT / "provider"))
