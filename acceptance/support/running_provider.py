"""A provider that commands attach to, which is much quicker than launching one several times."""

import itertools
import json
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from nomad_provider.plugin.handshake import PROTOCOL
from tools import ROOT
from tools.bundle import SOURCES
from tools.dev_agent import clean_environment


class RunningProvider:
    """Runs `fork_server`, as a context manager."""

    def __enter__(self):
        self._folder = TemporaryDirectory(prefix="attach", dir="/tmp")  # short, for sockets
        self._numbers = itertools.count()
        self._offers, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "acceptance.support.fork_server", self._folder.name],
                cwd=ROOT,
                env=clean_environment(PYTHONPATH=":".join(map(str, SOURCES))),
                stdin=theirs,
                start_new_session=True,  # after Ctrl-C, teardown still needs it
            )
        return self

    def __exit__(self, *_):
        self._offers.close()
        self._process.wait()
        self._folder.cleanup()

    def offer(self, source, folder, environment):
        """Return the environment in which one command finds providers as it would launch them."""
        path = Path(self._folder.name, str(next(self._numbers)))
        path.with_suffix(".json").write_text(json.dumps([str(folder), environment]))
        with socket.create_server(str(path), family=socket.AF_UNIX) as server:
            socket.send_fds(self._offers, [b"."], [server.fileno()])
        address = {
            "Protocol": "grpc",
            "ProtocolVersion": PROTOCOL,
            "Pid": self._process.pid,
            "Test": True,
            "Addr": {"Network": "unix", "String": str(path)},
        }
        return {**environment, "TF_REATTACH_PROVIDERS": json.dumps({source: address})}
