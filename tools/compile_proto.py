"""Generate the Python module for additions.proto."""

import sys
import tempfile
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from grpc_tools import protoc
from tf.gen import tfplugin_pb2

from tools import ROOT


def compile_into(folder: Path) -> int:
    imported = FileDescriptorSet()  # tf ships its descriptors but not its .proto
    tfplugin_pb2.DESCRIPTOR.CopyToProto(imported.file.add())
    with tempfile.NamedTemporaryFile() as descriptors:
        descriptors.write(imported.SerializeToString())
        descriptors.flush()
        return protoc.main(
            [
                "protoc",
                f"--proto_path={ROOT / 'provider'}",
                f"--descriptor_set_in={descriptors.name}",
                f"--python_out={folder}",
                f"--pyi_out={folder}",
                "nomad_provider/plugin/additions.proto",
            ]
        )


if __name__ == "__main__":
    sys.exit(compile_into(ROOT / "provider"))
