"""Nomad over HTTP. No other package sees the HTTP library or its exceptions."""

from nomad_provider.client.errors import NomadError as NomadError
from nomad_provider.client.errors import NotBootstrappedError as NotBootstrappedError
from nomad_provider.client.errors import RequestError as RequestError
from nomad_provider.client.errors import SuppressForbidden as SuppressForbidden
from nomad_provider.client.errors import SuppressSaying as SuppressSaying
from nomad_provider.client.errors import UnreachableError as UnreachableError
from nomad_provider.client.nomad import Json as Json
from nomad_provider.client.nomad import Nomad as Nomad
from nomad_provider.client.options import Query as Query
from nomad_provider.client.waiting import Deadline as Deadline
