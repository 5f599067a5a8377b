from collections.abc import Callable
from contextlib import suppress

from nomad_provider.client import Json, RequestError
from nomad_provider.diagnostics.errors import ProviderError
from nomad_provider.framework.base import NAMESPACE
from nomad_provider.framework.lists import Listed, Listing
from nomad_provider.lifecycle.change import Change
from nomad_provider.lifecycle.destroy import changed_since_plan, check_unchanged
from nomad_provider.lifecycle.handlers import GeneratesConfig, Imports
from nomad_provider.lifecycle.identity import Revision
from nomad_provider.resources._shared.rules import is_set
from nomad_provider.resources._shared.swapping import plan_as_swap, replace_only_if_certain
from nomad_provider.resources.variable import api
from nomad_provider.resources.variable.api import ConflictError, address
from nomad_provider.resources.variable.record import VariableRecord
from nomad_schemas.core import known, replace, to_api
from nomad_schemas.variable import Variable, decode_items

_FILL_IN = (
    "Fill in items or items_wo, with what `nomad var get` shows. Until then, an existing variable "
    "keeps its items, and none can be created or moved."
)


class Variables(
    Listed[Variable], Imports[Variable], GeneratesConfig[Variable], name="nomad_variable"
):
    prerequisites = {"namespace": NAMESPACE}

    @property
    def _record(self) -> VariableRecord:
        return self.private.memory(VariableRecord)

    @property
    def _holds_only_ours(self) -> bool:
        return bool(self._record.salt) and self._record.is_as_written

    def validate(self, config: Variable) -> None:
        if _lacks_items(config):  # as in a generated configuration
            self.warn("Missing items", _FILL_IN, ("items",))
        if is_set(config.items_wo) and config.items_wo_version is None:
            raise ProviderError(
                "Missing items_wo_version", "items_wo needs items_wo_version.", ("items_wo",)
            )

    # Reading.

    def imported(self, stub: Variable) -> Variable:
        return self.read(replace(stub, id=address(stub)))

    def describe(self, state: Variable) -> Variable:
        self.warn("A generated nomad_variable has no items", _FILL_IN)
        return state

    def listing(self, state: Variable) -> Listing:
        return Listing("/v1/vars", "Path", namespace=state.namespace or "default")

    def vouch(self, state: Variable, entry: Json) -> Json | None:
        """Every write moves the index. Write-only items are left out of the document."""
        if not (self._record.modify_time and self._record.is_at(entry)):
            return None
        if state.items_wo_version:
            return entry if self._record.is_as_written else None
        return {**entry, "Items": self._items(state)} if state.items else None

    def fetch(self, state: Variable) -> Json:
        read = api.fetch_as_allowed if state.items_wo_version else api.fetch
        return self.listed_for_plan(state) or read(self.nomad, state)

    def read(self, state: Variable) -> Variable:
        current = self.fetch(state)
        if not state.items_wo_version:
            self._record.keep(current, write_only=False)
            return replace(state, items=current["Items"])
        self._record.observe(current, was_lost=self.private.is_missing)
        if not self._record.is_as_written:
            # No update follows: items_wo may be a random value that must be written only once.
            self.warn(
                "The variable was written outside Terraform",
                f"{address(state)} may differ from items_wo. Raise items_wo_version to reset it.",
            )
        return state

    def revision(self, state: Variable) -> Revision:
        """The delete looks again, with check-and-set, so a list is recent enough."""
        return self._revision(state, self.listed(state) or self.fetch(state))

    def _revision(self, state: Variable, current: Json) -> Revision:
        edit = "" if self._is_as_planned(state, current) else "items"
        mark = 0 if current.get("Lock") else current["ModifyIndex"]  # a lock moves it too
        return Revision(current["CreateIndex"], edit, mark)

    # Planning.

    def plan(self, change: Change[Variable]) -> None:
        config, prior = change.config, change.prior
        if _lacks_items(config):
            if prior:
                change.keep("items")
            if change.writes:
                raise ProviderError("Missing items", "Set items or items_wo.", ("items",))
        elif config.items is None and (prior is None or prior.items):
            change.set(items={})  # as the Go provider spells it
        if "namespace" in change.replaced_by:
            replace_only_if_certain(change)  # a namespace that goes in the same run must be empty
        else:
            plan_as_swap(change)
        if prior and change.writes and _hides_keys(prior, config) and not self._holds_only_ours:
            with suppress(RequestError):  # the token may not read it
                if known(config.items) and known(config.items_wo):
                    self._require_others_keys(config, api.find(self.nomad, prior) or {})

    def check_replacement(self, change: Change[Variable]) -> None:
        if problem := self.missing_prerequisite(change):
            raise ProviderError(*problem)  # not a warning, since the items may exist nowhere else
        config = change.config
        if not (known(config.items) and known(config.items_wo)):
            config = replace(config, items={}, items_wo=None)  # they may overwrite any item
        if self.identity(config).is_known and not self.peers.has_stored(self.names(config)):
            with suppress(RequestError):
                self._to_take_over(config)

    # Writing.

    def create(self, plan: Variable) -> Variable:
        try:
            self._put(plan, {})
        except ConflictError:
            self._put(plan, self._to_take_over(plan))
        return replace(plan, id=address(plan))

    def update(self, prior: Variable, plan: Variable) -> None:
        def write(current: Json) -> None:
            is_done = current.get("Items") == self._items(plan)
            if current and not (is_done or self._is_as_planned(prior, current)):
                raise ConflictError(plan)
            if _hides_keys(prior, plan):
                self._require_others_keys(plan, current)
            self._put(plan, current)

        self._with_current(prior, write)

    def delete(self, state: Variable) -> None:
        def write(current: Json) -> None:
            if not current:
                return
            if not self._is_as_planned(state, current):  # also if the plan made no refresh
                raise changed_since_plan(self, state)
            check_unchanged(self, state, self._revision(state, current))  # what `cas` guards
            api.delete(self.nomad, state, current)

        self._with_current(state, write)

    def _with_current(self, state: Variable, write: Callable[[Json], None]) -> None:
        """Write on the list's word. If check-and-set shows that it is old, read and try again."""
        if listed := self.listed(state):
            with suppress(ConflictError):
                return write(listed)
        return write(api.find(self.nomad, state) or {})

    def _put(self, plan: Variable, current: Json) -> None:
        written = api.put(self.nomad, plan, self._items(plan), current)
        self._record.keep(written, write_only=bool(plan.items_wo_version))

    def _to_take_over(self, plan: Variable) -> Json:
        """Return the document that a create replaces, or raise if an item would be lost."""
        current = api.find(self.nomad, plan) or {}
        if not current.get("Items", {}).items() <= self._items(plan).items():
            raise ProviderError(
                "The variable exists already",
                f"{address(plan)} holds items that this configuration would overwrite. Import it "
                f'with the ID "{address(plan)}" to manage it, or delete it with `nomad var purge`. '
                "If its resource is tainted, run `terraform untaint`.",
                ("path",),
            )
        return current

    def _require_others_keys(self, wanted: Variable, current: Json) -> None:
        """Where the plan hides the keys, drop only those that `items_wo` has written."""
        present = current.get("Items", {}).keys()
        ours = present if self._holds_only_ours else self._record.keys or ()
        if keys := sorted(present - self._items(wanted).keys() - set(ours)):
            argument = "items_wo" if wanted.items_wo else "items"
            raise ProviderError(
                "The update would delete items that items_wo did not write",
                f"{argument} replaces all items of {address(wanted)}, and lacks these keys: "
                f"{', '.join(keys)}. Add them there, or remove them with `nomad var put`.",
                (argument,),
            )

    def _is_as_planned(self, state: Variable, current: Json) -> bool:
        """Tell whether Nomad still holds what the state stands for."""
        if state.items:
            return bool(current["Items"] == self._items(state))
        return self._record.has_seen(current)

    def _items(self, variable: Variable) -> dict[str, str]:
        items = decode_items(variable.items_wo) if variable.items_wo else to_api(variable)["Items"]
        self.report.conceal(*items.values())
        return items


def _hides_keys(prior: Variable, wanted: Variable) -> bool:
    """A plan shows which keys go only if both sides of it have `items`."""
    return bool(prior.items_wo_version or wanted.items_wo)


def _lacks_items(config: Variable) -> bool:
    return config.items is None and config.items_wo is None
