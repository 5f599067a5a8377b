"""The fetching of programs, against a channel on loopback that never replies."""

import socket
import subprocess
import sys

import pytest

from tools import ROOT

# A child, because rattler must stay out of this interpreter.
FETCH = """
import asyncio, os, pathlib, sys
from tools import conda_forge

conda_forge._CHANNEL, folder, step, *arguments = sys.argv[1:]
conda_forge._CACHE, conda_forge._TIMEOUT_SECONDS = pathlib.Path(folder), 1
try:
    asyncio.run(getattr(conda_forge, step)(folder, *arguments))
except Exception as error:
    print(error, flush=True)
os._exit(0)
"""


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [("_install", "nomad"), ("_extract", "linux-64", "zstd")])
def test_a_request_without_a_reply_is_repeated_and_then_fails(arguments, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        channel = f"http://127.0.0.1:{silent.getsockname()[1]}/channel"
        command = [sys.executable, "-c", FETCH, channel, tmp_path, *arguments]
        said = subprocess.check_output(command, cwd=ROOT, text=True, timeout=60)
    assert "after 3 retries" in said
    assert "timed out" in said
