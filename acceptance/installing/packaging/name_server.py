"""A DNS server on a loopback address of its own, which knows one name."""

import os
import socketserver
import struct
import threading

_A, _NO_SUCH_NAME = 1, 3
#: The question's name, type A, class IN, a minute to live, and 127.0.0.1.
_LOOPBACK = struct.pack(">3HIH4B", 0xC00C, _A, 1, 60, 4, 127, 0, 0, 1)


class NameServer(socketserver.UDPServer):
    def __init__(self, name):
        self.name, self.asked = name, set()
        self.address = "127.53.{}.{}".format(*os.urandom(2))
        super().__init__((self.address, 53), _Handler)  # resolv.conf cannot name another port

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05]).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        query, connection = self.request
        labels, end = [], 12
        while length := query[end]:
            labels.append(query[end + 1 : end + 1 + length].decode())
            end += 1 + length
        self.server.asked.add(name := ".".join(labels))
        known = name == self.server.name
        answer = _LOOPBACK if known and query[end + 2] == _A else b""
        flags = 0x8180 | (0 if known else _NO_SUCH_NAME)
        header = query[:2] + struct.pack(">5H", flags, 1, bool(answer), 0, 0)
        connection.sendto(header + query[12 : end + 5] + answer, self.client_address)
