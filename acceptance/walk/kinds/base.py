"""What the walk has to know of a type."""

from contextlib import nullcontext

from acceptance.walk.outcome import Content, Seen
from acceptance.walk.rules import OBJECT_RULES

# The words below are methods of `Section`. One that is listed twice comes up twice as often.
BY_HAND = ("write_by_hand", "delete_by_hand", "recreate_by_hand")
#: These make two instances mean one object.
RENAMES = ("rename", "change_keys", "shift_count", "rename_onto_alias")
TWINS = ("add_twin", "add_twin", "add_rival")
BULK_EDITS = ("change_all", "change_keys", "shift_count")


class Kind:
    type_name: str
    #: Where one object is read, and a pattern for the paths that are written.
    path: str
    written: str
    #: The arguments that name the object, and the others that differ between objects.
    naming, varying = ("name",), ("description",)

    edits = (
        *("add", "add_count", "remove", "remove", "remove", "change", "change", "change_name"),
        *("take_name", "swap_names", "move", "import_new", "taint", "replace", "replace"),
        *("replace", *BY_HAND, *RENAMES),
    )
    modifiers = ("unknown_name", "unknown_values", "create_before_destroy")
    edits_after_plan = (*BY_HAND, "use", "use", "use")
    rules = OBJECT_RULES

    #: A create takes no object over, and so two resources cannot have one.
    exclusive = False
    owns_data = renames_in_place = is_write_only = runs_tasks = runs_once = False
    #: The argument by which a registration points at the data that this type owns.
    registered_by = ""
    #: A new name asks for a new object, and gives up the data of the old one.
    rotates = False
    #: A refresh notices that the object is gone.
    can_be_read = True
    #: The walk has only one object of this kind.
    single = False
    #: What errors call its objects by, if that is neither their names nor their IDs.
    clue = ""
    #: The arguments under which a wait soon ends.
    impatience: dict = {}

    def __init__(self, cluster, folder):
        self.cluster, self.nomad, self.folder = cluster, cluster.agent, folder

    # The configuration and the state

    def name_for(self, prefix, number):
        """No name begins with another, even without its last letter."""
        return f"{prefix}-{number:03}-a"

    def arguments(self, name, content):
        return {"name": name, "description": str(content.version)}

    def name_in(self, attributes):
        return attributes[self.naming[0]]

    def held_name(self, attributes, seen_by_name):
        """Return the name that an instance's object has now. None if it has been made anew."""
        own_id, named = attributes["id"] or "", self.name_in(attributes)
        by_id = (name for name, seen in seen_by_name.items() if seen.import_id == own_id)
        return next(by_id, named if named and named in own_id else None)

    def held_version(self, attributes):
        return None

    # Looking

    def find(self, name):
        return self.nomad.find(self.path, name)

    def content(self, live):
        return Content(int(live["Description"]))

    def import_id(self, live):
        return live.get("ID") or live["Name"]

    def data(self, live):
        return None

    def look(self, name):
        if live := self.find(name):
            seen = (self.content(live), self.import_id(live), live["CreateIndex"])
            return Seen(*seen, self.data(live))
        return None

    def damage(self, names, outcome):
        """Yield what is wrong outside the objects themselves."""
        return ()

    # Acting without Terraform

    def write(self, name, content):
        self.nomad.put(self.path, name, body={"Name": name, "Description": str(content.version)})

    def delete(self, name):
        self.nomad.delete(self.path, name)

    def use(self, name):
        """Do something that moves Nomad's indexes, and changes nothing that is configured."""

    def occupy(self, names):
        """Return a context in which a job needs these objects. It gives those that it does need."""
        return nullcontext(set())

    def prepare(self, name):
        """Set the scene for an object that the configuration is about to name."""
