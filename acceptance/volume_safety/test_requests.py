"""What volumes cost on a distant cluster, where each request is felt."""

import pytest

from acceptance.support import UPDATE, Expression
from acceptance.volume_safety.support import CSI, HOST, HOST_PATH, csi_arguments, host_arguments
from nomad_provider.framework.lists import OBJECTS_BEFORE_LISTING

LIST, IN_ORDER = "GET /v1/volumes", "-parallelism=1"


@pytest.mark.usefixtures("csi_root")
def test_the_requests_of_each_command_on_a_csi_volume(terraform, proxy, name):
    def requests(size, *flags):
        """Return the reads, the lists, the looks at the plugin, and the writes."""
        terraform.declare("resource", CSI, "this", **csi_arguments(name, capacity_min=size))
        proxy.requests.clear()
        terraform.try_apply(*flags).succeeded()
        kinds = ("GET /v1/volume/csi/.*", LIST, "GET /v1/plugin/.*", "(PUT|DELETE) .*")
        counts = tuple(len(proxy.seen(kind)) for kind in kinds)
        assert sum(counts) == len(proxy.requests)
        # A whole list for each volume would make a large estate's time quadratic.
        assert all("filter" in request.query for request in proxy.seen(LIST))
        return counts

    terraform.use(proxy)
    assert requests("1GiB") == (4, 3, 1, 1)
    assert requests("1GiB") == (1, 0, 0, 0)
    assert requests("2GiB") == (5, 0, 3, 1)
    assert requests("2GiB", "-destroy") == (5, 1, 1, 1)


def test_one_list_vouches_for_many_host_volumes(terraform, nomad, proxy, name):
    many = OBJECTS_BEFORE_LISTING + 2
    arguments = host_arguments(Expression(f'"{name}-${{count.index}}"'))
    terraform.declare("resource", HOST, "each", count=many, **arguments)
    terraform.use(proxy)
    terraform.try_apply().succeeded()
    terraform.try_apply("-refresh-only").succeeded()

    proxy.requests.clear()
    assert terraform.plan(IN_ORDER).actions == {}
    assert (len(proxy.seen(LIST)), len(proxy.requests)) == (1, OBJECTS_BEFORE_LISTING)

    for instance in terraform.stored()["resources"][0]["instances"]:  # no list shows capabilities
        volume = nomad.get(HOST_PATH, instance["attributes"]["id"])
        volume["RequestedCapabilities"][0]["AccessMode"] = "single-node-reader-only"
        nomad.put("/v1/volume/host/create", body={"Volume": volume})
    every = {f"{HOST}.each[{index}]": UPDATE for index in range(many)}
    assert terraform.plan(IN_ORDER).actions == every
