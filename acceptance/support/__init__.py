"""The acceptance harness. It drives a real CLI against a real agent, and is strict unasked."""

from acceptance.support.configuration import Expression, late
from acceptance.support.run import CREATE, DELETE, NO_CHANGE, REPLACE, UPDATE

__all__ = ["CREATE", "DELETE", "NO_CHANGE", "REPLACE", "UPDATE", "Expression", "late"]

#: The provider asks these once, to recognise other provider blocks for the same cluster.
WHICH_CLUSTER = ["GET /v1/regions", "GET /.well-known/jwks.json", "GET /v1/status/peers"]
