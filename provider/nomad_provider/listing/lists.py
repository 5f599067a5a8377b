"""Where Nomad lists each resource type. A type that is added here can be queried and exported."""

from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple

from nomad_provider.client import Json


class ListEndpoint(NamedTuple):
    path: str
    #: What its objects are called, in the plural.
    noun: str
    #: The field of a stub by which an import finds the object.
    key: str = "Name"
    name: Callable[[Json], str] = itemgetter("Name")
    namespaced: bool = False
    #: What Nomad compares `prefix` with. Empty if this list takes none.
    prefix: str = "name"
    #: Nomad reads the prefix as hexadecimal bytes, and fails on anything else.
    prefix_in_bytes: bool = False
    #: A filter expression that works on this list. Empty if Nomad ignores filters here.
    filter_example: str = ""
    volume_type: str | None = None
    #: Tells this type's objects from those of another type in the same list.
    includes: Callable[[Json], bool] = lambda _: True
    made_by_nomad: Callable[[Json], bool] = lambda _: False
    #: For the manual.
    remark: str = ""


def _rule_name(rule: Json) -> str:
    return " ".join(filter(None, (rule["AuthMethod"], rule["Description"])))


_NAMESPACED = ListEndpoint("", "", "ID", itemgetter("ID"), namespaced=True, prefix="ID")
_CSI = _NAMESPACED._replace(
    path="/v1/volumes",
    noun="CSI volumes",
    volume_type="csi",
    filter_example='PluginID == "hostpath"',
)
_HOST = _CSI._replace(
    noun="dynamic host volumes",
    name=itemgetter("Name"),
    prefix="name or ID",
    volume_type="host",
    filter_example='State == "ready"',
)

LISTS = {
    "nomad_namespace": ListEndpoint(
        "/v1/namespaces",
        "namespaces",
        made_by_nomad=lambda stub: stub["Name"] == "default",
        remark="The built-in `default` is left out.",
    ),
    "nomad_node_pool": ListEndpoint(
        "/v1/node/pools",
        "node pools",
        filter_example='Name matches "^gpu"',
        made_by_nomad=lambda stub: stub["Name"] in ("all", "default"),
        remark="The built-in `all` and `default` are left out.",
    ),
    "nomad_job": _NAMESPACED._replace(
        path="/v1/jobs",
        noun="jobs",
        filter_example='Type == "service" and Stop == false',
        made_by_nomad=lambda stub: bool(stub["ParentID"]),
        remark="Jobs that a periodic or parameterized job launched are left out. To leave out "
        'stopped and finished ones too, use the filter `Status != "dead"`.',
    ),
    "nomad_csi_volume": _CSI._replace(
        remark="Nomad does not record whether it created a volume, so this lists all of them. "
        "Destroying one deletes its data: if in doubt, list `nomad_csi_volume_registration`."
    ),
    "nomad_csi_volume_registration": _CSI._replace(
        remark="Nomad does not record whether it created a volume, so this lists all of them."
    ),
    "nomad_dynamic_host_volume": _HOST._replace(
        includes=lambda stub: bool(stub["PluginID"]), remark="It lists those that a plugin made."
    ),
    "nomad_dynamic_host_volume_registration": _HOST._replace(
        includes=lambda stub: not stub["PluginID"], remark="It lists those that no plugin made."
    ),
    "nomad_variable": _NAMESPACED._replace(
        path="/v1/vars",
        noun="variables",
        key="Path",
        name=itemgetter("Path"),
        prefix="path",
        filter_example='VariableMetadata.Path contains "/jobs/"',
        remark="Their items are secret, so results leave them out. Fill in `items` or `items_wo`.",
    ),
    "nomad_acl_policy": ListEndpoint("/v1/acl/policies", "ACL policies"),
    "nomad_acl_role": ListEndpoint("/v1/acl/roles", "ACL roles", "ID", prefix="ID"),
    "nomad_acl_auth_method": ListEndpoint("/v1/acl/auth-methods", "ACL auth methods", prefix=""),
    "nomad_acl_binding_rule": ListEndpoint(
        "/v1/acl/binding-rules", "ACL binding rules", "ID", _rule_name, prefix=""
    ),
    "nomad_acl_token": ListEndpoint(
        "/v1/acl/tokens",
        "ACL tokens",
        "AccessorID",
        prefix="accessor ID",
        prefix_in_bytes=True,
        filter_example='Type == "management"',
    ),
    "nomad_quota_specification": ListEndpoint("/v1/quotas", "quotas"),
    "nomad_sentinel_policy": ListEndpoint("/v1/sentinel/policies", "Sentinel policies"),
}
