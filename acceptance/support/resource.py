"""One resource in a workspace, for tests that follow it through its life."""

from acceptance.support.run import CREATE, NO_CHANGE
from nomad_provider.framework import catalog
from nomad_provider.framework.base import Resource
from nomad_schemas.core import fields
from nomad_schemas.core.model import block_model

# An import has waited for no deployment. It stores the flags as false, which plans nothing
# whether or not a configuration spells them out, while a create leaves them null as it always has.
_NOT_IN_NOMAD = {
    "nomad_job": (
        "deployment_id",
        "deployment_status",
        "json",
        "policy_override",
        "purge_on_destroy",
    )
}
# Nomad's scheduler changes these after a create has read them, so only their presence is compared.
_SET_BY_SCHEDULER = {"nomad_job": ("stable", "status")}


def _differences(model, applied, imported):
    for field in fields(model).values():
        ours, theirs = applied[field.wire_name], imported[field.wire_name]
        if field.role == "block" and ours and theirs and len(ours) == len(theirs):
            for pair in [(ours, theirs)] if field.single else zip(ours, theirs, strict=True):
                yield from _differences(block_model(field), *pair)
        elif ours != theirs:
            is_typed = field.role == "argument" and isinstance(ours, str) and ours and theirs
            if not (is_typed and field.same(ours, theirs)):
                yield field.wire_name, ours, theirs


class ResourceHandle:
    """Keyword arguments, added to the constant ones, become the resource's configuration.

    A call without any leaves the configuration as it is; `configure()` resets it.
    """

    def __init__(self, workspace, type_name, name, constant_arguments):
        self.workspace, self.type_name, self.name = workspace, type_name, name
        self.address = f"{type_name}.{name}"
        self._constant = constant_arguments
        self._configured = False

    def configure(self, **arguments):
        self.workspace.declare(
            "resource", self.type_name, self.name, **{**self._constant, **arguments}
        )
        self._configured = True

    def _update(self, arguments):
        if arguments or not self._configured:
            self.configure(**arguments)

    def remove(self):
        self.workspace.remove("resource", self.type_name, self.name)
        self._configured = False

    @property
    def state(self):
        return self.workspace.state(self.address)

    @property
    def tainted(self):
        return self.workspace.instance(self.address).get("status") == "tainted"

    def _only(self, action):
        return {} if action == NO_CHANGE else {self.address: action}

    def apply(self, action, /, *flags, **arguments):
        """Apply this action and no other; an empty plan must follow."""
        self._update(arguments)
        self.workspace.witnessed.add((self.type_name, action))
        return self.workspace.apply(self._only(action), *flags)

    def plan(self, action, /, *flags, **arguments):
        """Plan this action and no other."""
        self._update(arguments)
        run = self.workspace.plan(*flags)
        assert run.actions == self._only(action), self.workspace.run(
            "plan", "-no-color", *flags
        ).output
        return run

    def plan_fails(self, /, *fragments, flags=(), **arguments):
        self._update(arguments)
        return self.workspace.try_plan(*flags).failed(*fragments)

    def apply_fails(self, action, /, *fragments, flags=(), **arguments):
        """The plan must pass with this action, and applying it must fail in these words."""
        self._update(arguments)
        run = self.workspace.try_apply(*flags).failed(*fragments)
        assert run.actions == self._only(action)
        return run

    def verify_import(self, import_id, action=NO_CHANGE, *, except_for=()):
        """Import into a fresh state, which must plan this action. Return its attributes.

        If it plans nothing, they must equal the applied ones exactly, null against empty
        included, `except_for` those named. Only text that the user typed may be spelt otherwise.
        """
        other = self.workspace.sibling()
        other.run("import", "-no-color", self.address, import_id).succeeded()
        planned = other.plan(f"-target={self.address}").actions.get(self.address, NO_CHANGE)
        assert planned == action, other.run("plan", "-no-color").output
        imported = other.state(self.address)
        if action == NO_CHANGE:
            model = catalog.find(Resource, self.type_name).model
            moving = _SET_BY_SCHEDULER.get(self.type_name, ())
            assert None not in (state[key] for state in (self.state, imported) for key in moving)
            excused = {*except_for, *moving, *_NOT_IN_NOMAD.get(self.type_name, ())}
            found = _differences(model, self.state, imported)
            differences = [each for each in found if each[0] not in excused]
            assert not differences, differences
        self.workspace.witnessed.add((self.type_name, "import"))
        return imported

    def verify_gone(self, action=CREATE):
        """After the object was deleted outside Terraform, the plan must bring it back."""
        self.plan(action)
        self.workspace.witnessed.add((self.type_name, "deleted_outside"))
