"""The process behind `RunningProvider`. It imports the provider once, and forks for each use.

Standard input brings one listening socket for each command. The command connects wherever it would
launch a provider, and gets a fresh process with its own environment and working directory, which
takes the command for its parent.
"""

import gc
import json
import os
import selectors
import signal
import socket
import struct
import sys
import traceback
from collections import deque
from importlib import import_module
from pathlib import Path

from nomad_provider.jobspec.hcl import syntax
from nomad_provider.plugin import prebuilt
from nomad_provider.plugin.listener import Listener
from nomad_provider.plugin.relay import serve_connection

# What the provider loads on first use, besides its types.
_LOADED_LATE = (
    "nomad_provider.plugin.service",
    "nomad_provider.client.transport",
    "encodings.idna",
    "grpc._utilities",
)
# Far more than one test runs at once. The sockets of older commands are closed.
_MOST_COMMANDS = 64


def load_provider(folder):
    prebuilt.FILE = folder / "schema.bin"
    prebuilt.store(prebuilt.FILE)
    for name in _LOADED_LATE:
        import_module(name)
    syntax.tokenize("")  # compiles its patterns
    gc.freeze()  # or each child's collector would copy every page


def serve(offers):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the kernel reaps the children
    servers, selector = deque(), selectors.PollSelector()
    selector.register(offers, selectors.EVENT_READ)
    while True:
        key, _ = selector.select()[0]
        if key.fileobj is offers:
            _, descriptors, *_ = socket.recv_fds(offers, 1, 1)
            if not descriptors:
                return
            servers.append(socket.socket(fileno=descriptors[0]))
            selector.register(servers[-1], selectors.EVENT_READ)
            if len(servers) > _MOST_COMMANDS:
                selector.unregister(servers.popleft()).fileobj.close()
        elif key.fileobj in servers:
            connection, _ = key.fileobj.accept()
            selector.register(connection, selectors.EVENT_READ, key.fileobj.getsockname())
        else:
            with selector.unregister(key.fileobj).fileobj as connection:
                # The CLI first connects and hangs up, to see whether anybody is there.
                if connection.recv(1, socket.MSG_PEEK) and os.fork() == 0:
                    for other in selector.get_map().values():
                        other.fileobj.close()
                    become_provider(connection, Path(key.data).with_suffix(".json"))


def become_provider(connection, command):
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        folder, environment = json.loads(command.read_text())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment, TF_PLUGIN_MAGIC_COOKIE="as if launched")
        peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i"))
        os.getppid = lambda: struct.unpack("3i", peer)[0]
        serve_connection(connection, Listener())
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


if __name__ == "__main__":
    load_provider(Path(sys.argv[1]))
    serve(socket.socket(fileno=sys.stdin.fileno()))
