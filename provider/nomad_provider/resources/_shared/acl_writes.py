"""The ACL objects whose ID Nomad chooses, and how to create one only once."""

from typing import ClassVar

from nomad_provider.client import Json, Nomad
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.lists import Listed
from nomad_provider.lifecycle.identity import Identity, named_by
from nomad_provider.resources._shared.documents import updated
from nomad_schemas.core import fields, from_api, to_api
from nomad_schemas.core.model import M, type_of


def create_once(nomad: Nomad, path: str, listing: str, plan: M) -> M:
    """Create an object whose ID Nomad chooses. If the reply is lost, find it by its content.

    Twins must share their `place`: its lock keeps one from adopting what was made for the other.
    """
    model = type(plan)
    (id_key,) = fields(model)["id"].api_path

    def landed() -> Json | None:
        newer = (stub[id_key] for stub in nomad.get_all(listing) if stub["CreateIndex"] > newest)
        documents = filter(None, (nomad.find(path + "/{}", id) for id in newer))
        twins = [found for found in documents if type_of(model).same(plan, from_api(model, found))]
        if len(twins) > 1:
            raise ProviderError(
                "Cannot tell which object Nomad created",
                f"The reply to PUT {path} was lost, and several new objects match the request: "
                f"{', '.join(twin[id_key] for twin in twins)}. Import the one that is not in use.",
            )
        return twins[0] if twins else None

    # Of these lists, only that of tokens can be long, and only it heeds the parameters.
    latest = nomad.get(listing, reverse=True, per_page=1) or ()
    newest = max((stub["CreateIndex"] for stub in latest), default=0)
    return from_api(model, nomad.put(path, body=to_api(plan), landed=landed))


class WithGeneratedId(Listed[M]):
    """Nomad would accept a second object that is just the same."""

    #: The argument that comes closest to a name.
    name_argument: ClassVar[str] = "name"

    def place(self, model: M) -> Identity:
        return named_by(self.kind, model, self.name_argument)

    def create(self, plan: M) -> M:
        return create_once(self.nomad, self.path.removesuffix("/{}"), self.listed_in.path, plan)

    def update(self, prior: M, plan: M) -> M:
        body = updated(self.fetch(prior), plan)
        written = self.nomad.put(self.path, *self.identity(prior).values, body=body)
        return from_api(self.model, written)
