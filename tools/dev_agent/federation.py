"""Two federated regions on loopback, as far apart as two continents."""

import asyncio
import threading
from contextlib import ExitStack, contextmanager, suppress

import requests

from tools.dev_agent import Agent, free_ports, wait_for

AUTHORITATIVE, FOLLOWER = "home", "away"


class DelayingRelay:
    """A context manager that passes TCP on to `target_port`, each reply `delay` seconds late."""

    def __init__(self, delay):
        self.delay, self.target_port = delay, None

    def __enter__(self):
        (self.port,), listening = free_ports(1), threading.Event()
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(listening)])
        self._thread.start()
        assert listening.wait(30), "the relay did not start"
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    async def _serve(self, listening):
        self._loop, self._closing = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._relay, "127.0.0.1", self.port)
        listening.set()
        await self._closing.wait()
        server.close()

    async def _relay(self, requests, to_client):
        with suppress(OSError, asyncio.CancelledError):
            replies, to_server = await asyncio.open_connection("127.0.0.1", self.target_port)
            await asyncio.gather(
                self._copy(requests, to_server, 0), self._copy(replies, to_client, self.delay)
            )
        to_client.close()

    async def _copy(self, reader, writer, delay):
        while data := await reader.read(1 << 16):
            self._loop.call_later(delay, writer.write, data)
        self._loop.call_later(delay, writer.close)


class _Authority(Agent):
    def __init__(self, relay):
        advertised = f'advertise {{ rpc = "127.0.0.1:{relay.port}" }}'
        super().__init__(settings=f'region = "{AUTHORITATIVE}"\n{advertised}')
        self.relay = relay

    def _launch(self):
        super()._launch()
        self.relay.target_port = self.rpc_port


class _Follower(Agent):
    def __init__(self, authority):
        super().__init__(
            settings=f"""region = "{FOLLOWER}"
            acl {{ replication_token = "{authority.token}" }}
            server {{
              authoritative_region = "{AUTHORITATIVE}"
              start_join = ["127.0.0.1:{authority.serf_port}"]
              # A leader that is elected before the join cannot copy, and then pauses for 30 s.
              raft_multiplier = 2
            }}"""
        )
        self.token = self.http.headers["X-Nomad-Token"] = authority.token

    def _bootstrap(self):
        def has_copied_the_token():
            with suppress(requests.HTTPError):
                return self.get("/v1/acl/token/self")

        wait_for(has_copied_the_token, "the first copy from the authoritative region")


@contextmanager
def federation(delay=0.15):
    """Yield the authoritative region's agent and the follower's, which share a token."""
    with ExitStack() as stack:
        authority = stack.enter_context(_Authority(stack.enter_context(DelayingRelay(delay))))
        yield authority, stack.enter_context(_Follower(authority))
