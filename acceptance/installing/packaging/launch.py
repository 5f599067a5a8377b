"""Launching the provider as Terraform does, to see what a CLI would hide."""

import base64
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import grpc
import msgpack

from nomad_provider.plugin import protocol_pb2 as pb
from nomad_provider.plugin.handshake import COOKIE
from tools.dev_agent import clean_environment

SECONDS = 60


class Plugin:
    def __init__(self, process):
        self.process = process
        line = process.stdout.readline()
        assert line.startswith("1|6|unix|"), line + process.stderr.read()
        *_, path, _, certificate = line.strip().split("|")
        self.socket = Path(path)
        self.certificate = base64.b64decode(certificate + "==")
        trusted = grpc.ssl_channel_credentials(ssl.DER_cert_to_PEM_cert(self.certificate).encode())
        options = [("grpc.default_authority", "localhost")]
        self.channel = grpc.secure_channel(f"unix:{path}", trusted, options)

    def call(self, method, request=b"", service="tfplugin6.Provider"):
        return self.channel.unary_unary(f"/{service}/{method}")(request, timeout=SECONDS)

    def validate(self, method, type_name, **config):
        """Return the summaries of the diagnostics."""
        value = pb.DynamicValue(msgpack=msgpack.packb(config))
        request = pb.ValidateResourceConfig.Request(type_name=type_name, config=value)
        reply = self.call(method, request.SerializeToString())
        return [d.summary for d in pb.ValidateResourceConfig.Response.FromString(reply).diagnostics]

    def shut_down(self):
        """Return what the process wrote to standard error."""
        self.call("Shutdown", service="plugin.GRPCController")
        errors = self.process.communicate(timeout=SECONDS)[1]
        assert self.process.returncode == 0, errors
        return errors


@contextmanager
def launched(*command, **variables):
    environment = clean_environment(
        TF_PLUGIN_MAGIC_COOKIE=COOKIE, PLUGIN_CLIENT_CERT="unread", **variables
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as process:
        try:
            plugin = Plugin(process)
            with plugin.channel:
                yield plugin
        finally:
            process.terminate()
