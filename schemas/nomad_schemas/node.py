from nomad_schemas.core import UNMAPPED, Duration, Model, attr, block, matches, output

#: How long to wait for a node that is given by its name.
JOIN_LIMIT = "10m"
is_node_name = matches(r"(?s).+", "not be empty")


class Driver(Model):
    name: str = output("The driver's name.")
    detected: bool = output("Whether the node found it.")
    healthy: bool = output("Whether it can run tasks.")
    attributes: dict[str, str] = output("What it reports about itself.")


class HostVolume(Model):
    name: str = output("The name by which jobs ask for it.")
    id: str = output("Its ID, if it is a dynamic host volume.")
    path: str = output("Its folder on the node.")
    read_only: bool = output("Whether tasks may only read it.")


class CpuShares(Model):
    cpu_shares: int = output("CPU in MHz.")


class Cpu(CpuShares):
    total_cpu_cores: int = output("The number of cores.")
    reservable_cpu_cores: list[int] = output("The cores that tasks can reserve.")


class Memory(Model):
    memory_mb: int = output("Memory in MiB.", api="MemoryMB")


class Disk(Model):
    disk_mb: int = output("Disk space in MiB.", api="DiskMB")


class Network(Model):
    device: str = output("The interface.")
    cidr: str = output("Its address range.", api="CIDR")
    ip: str = output("Its address.", api="IP")
    mode: str = output("The network mode.")


class Device(Model):
    vendor: str = output("Its maker, such as `nvidia`.")
    type: str = output("Its kind, such as `gpu`.")
    name: str = output("Its model.")
    count: int = output("How many the node has.")


class Resources(Model):
    cpu: list[Cpu] = output("Its processors.")
    memory: list[Memory] = output("Its memory.")
    disk: list[Disk] = output("Its disk.")
    networks: list[Network] = output("Its networks.")
    devices: list[Device] = output("Its devices.")
    min_dynamic_port: int = output("The lowest port that Nomad assigns.")
    max_dynamic_port: int = output("The highest port that Nomad assigns.")


class Reserved(Model):
    cpu: list[CpuShares] = output("Reserved CPU.")
    memory: list[Memory] = output("Reserved memory.")
    disk: list[Disk] = output("Reserved disk space.")
    networks: dict[str, str] = output("Reserved ports, under the key `reserved_host_ports`.")


class NodeSummary(Model):
    id: str = output("The node's ID.")
    name: str = output("Its name.")
    datacenter: str = output("Its datacenter.")
    node_class: str = output("Its class.")
    node_pool: str = output("Its node pool.")
    drain: bool = output("Whether it is being drained.")
    status: str = output("`initializing`, `ready`, `down` or `disconnected`.")
    status_description: str = output("The reason for the status.")
    scheduling_eligibility: str = output("`eligible` or `ineligible` for new allocations.")
    attributes: dict[str, str] = output("What Nomad has detected about the machine.")
    drivers: list[Driver] = output("Its task drivers, sorted by name.", api=UNMAPPED)
    node_resources: list[Resources] = output("What the machine has.")
    reserved_resources: list[Reserved] = output("What is kept from jobs.")


class NodeTimeouts(Model):
    read: Duration | None = attr(
        f"How long to wait for `node_name` to be ready. The default is `{JOIN_LIMIT}`.",
        default=None,
    )


class Node(NodeSummary):
    """Reads one client node. Given a name, it waits until that node has joined and is ready."""

    node_id: str = attr(
        "The node's full ID. Set this or `node_name`.", default=None, api="ID", computed=True
    )
    node_name: str | None = attr(
        "The node's name. A node of that name that is down is ignored, and two that are not down "
        "are an error.",
        default=None,
        local=True,
        conflicts=("node_id",),
        check=is_node_name,
    )
    timeouts: NodeTimeouts | None = block("Time limits.", default=None, local=True, single=True)
    http_addr: str = output("The address of its HTTP API.", api="HTTPAddr")
    meta: dict[str, str] = output("Its metadata.")
    host_volumes: list[HostVolume] = output("Its host volumes, sorted by name.", api=UNMAPPED)


class ListedNode(NodeSummary):
    address: str = output("Its IP address.")
    version: str = output("The version of Nomad that it runs.")


class Nodes(Model):
    """Lists client nodes."""

    id: str = output("A checksum of the arguments.")
    prefix: str | None = attr("Only nodes whose ID starts with this.", default=None)
    filter: str | None = attr("A Nomad filter expression.", default=None)
    os: bool = attr("Fill in `attributes` with the operating system's name.", default=False)
    resources: bool = attr("Fill in `node_resources` and `reserved_resources`.", default=False)
    nodes: list[ListedNode] = output("The nodes, newest first.")


class Datacenters(Model):
    """Lists the datacenters that have client nodes."""

    id: str = output("An opaque ID.")
    prefix: str | None = attr("Only those whose name starts with this.", default=None)
    ignore_down_nodes: bool = attr("Leave out those whose nodes are all down.", default=False)
    datacenters: list[str] = output("Their names, sorted.")
