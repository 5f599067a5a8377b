"""A loopback server with the endpoints of Nomad Enterprise, which tests cannot run.

It stores what it is sent, and passes all other requests to a real agent.
"""

import json
from itertools import count
from urllib.parse import unquote

from tools.fault_proxy import FORWARD, Answer, FaultProxy

_INDEX = {"X-Nomad-Index": "1"}
#: The path of each kind's objects, and that of its list.
_KINDS = {
    "/v1/quota": "/v1/quotas",
    "/v1/sentinel/policy": "/v1/sentinel/policies",
    "/v1/namespace": "/v1/namespaces",
    "/v1/node/pool": "/v1/node/pools",
}
ACCESS_KEYS = ("NodePoolConfiguration", "VaultConfiguration", "ConsulConfiguration")


class Enterprise(FaultProxy):
    def __init__(self, agent):
        super().__init__(agent)
        self.objects = {}
        self._indexes, self._writes = {}, count(1)

    def find(self, path, *ids, **_):
        return self.objects.get(path.format(*ids))

    def store(self, kind, document):
        if kind == "/v1/namespace":
            for key in ACCESS_KEYS:
                unset = {"Default": "default", "Allowed": None, "Denied": None}
                document[key] = unset | (document.get(key) or {})
        path, index = f"{kind}/{document['Name']}", next(self._writes)
        created = self._indexes[path]["CreateIndex"] if path in self.objects else index
        self.objects[path] = document
        self._indexes[path] = {"CreateIndex": created, "ModifyIndex": index}

    def admit(self, request):
        action, path = super().admit(request), unquote(request.path)
        kinds = (k for k, of in _KINDS.items() if path in (k, of) or path.startswith(f"{k}/"))
        if action != FORWARD or not (kind := next(kinds, None)):
            return action
        if request.method == "PUT":
            self.store(kind, json.loads(request.body))
            return Answer(200, "", _INDEX)
        if path == _KINDS[kind]:
            listed = [each for at, each in self.objects.items() if at.startswith(f"{kind}/")]
            return Answer(200, json.dumps(listed), _INDEX)
        if path not in self.objects:
            noun = kind.removeprefix("/v1/").replace("/", " ")
            return Answer(404 if request.method == "GET" else 500, f"{noun} not found", _INDEX)
        if request.method == "GET":
            return Answer(200, json.dumps(self.objects[path] | self._indexes[path]), _INDEX)
        if self.objects[path].get("Quota"):
            return Answer(500, "namespace has quotas associated with it: [global]")
        del self.objects[path]
        return Answer(200, "", _INDEX)
