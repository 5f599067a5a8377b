"""A call that replies with a stream of events, over a real channel."""

from threading import Event

import grpc
import pytest

from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.plugin import protocol_pb2 as pb
from nomad_provider.plugin import service
from nomad_provider.plugin.handshake import private_socket
from nomad_provider.plugin.listener import Listener

ActionEvent = pb.InvokeAction.Event
SECONDS = 30


@pytest.fixture
def channel():
    listener = Listener()
    with private_socket() as path:
        listener.start(f"unix:{path}")
        with grpc.insecure_channel(f"unix:{path}") as channel:
            yield channel
        listener.finish_calls()


def test_events_arrive_at_once_and_a_failure_comes_last(channel, monkeypatch):
    seen = Event()

    def invoke(_, request, send):
        send(ActionEvent(progress={"message": request.type_name}))
        send(ActionEvent())  # an empty event does not end the stream
        raise ProviderError("After the first event" if seen.wait(SECONDS) else "Held back")

    def completed(diagnostics):
        return ActionEvent(completed={"diagnostics": diagnostics})

    monkeypatch.setitem(service._STREAMS, "Act", service.Stream(pb.InvokeAction, invoke, completed))
    call = channel.unary_stream("/tfplugin6.Provider/Act", None, ActionEvent.FromString)
    events = call(pb.InvokeAction.Request(type_name="nomad_act").SerializeToString())
    assert next(events).progress.message == "nomad_act"
    seen.set()
    _, last = events
    assert [d.summary for d in last.completed.diagnostics] == ["After the first event"]
