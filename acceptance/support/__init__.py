"""The acceptance harness. It drives a real CLI against a real agent, and is strict unasked."""

from acceptance.support.configuration import Expression, late
from acceptance.support.run import CREATE, DELETE, NO_CHANGE, REPLACE, UPDATE

__all__ = ["CREATE", "DELETE", "NO_CHANGE", "REPLACE", "UPDATE", "Expression", "late"]
