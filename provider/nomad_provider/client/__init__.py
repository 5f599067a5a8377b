"""Nomad over HTTP. No other package sees the HTTP library or its exceptions."""

from nomad_provider.client.errors import NomadError, RequestError, UnreachableError
from nomad_provider.client.nomad import Json, Nomad
from nomad_provider.client.options import Query
from nomad_provider.client.waiting import Deadline

__all__ = ["Deadline", "Json", "Nomad", "NomadError", "Query", "RequestError", "UnreachableError"]
