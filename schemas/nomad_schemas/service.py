from nomad_schemas.core import Model, attr, output


class Registration(Model):
    id: str = output("The registration's ID.")
    address: str = output("The address of this instance.")
    port: int = output("Its port.")
    tags: list[str] = output("Its tags.")
    namespace: str = output("Its namespace.")
    datacenter: str = output("Its datacenter.")
    node_id: str = output("Its node.")
    job_id: str = output("Its job.")
    alloc_id: str = output("Its allocation.")
    create_index: int = output("The Raft index at which it was registered.")
    modify_index: int = output("The Raft index of its last change.")


class Service(Model):
    """Reads the instances of one service in Nomad's own registry."""

    service_name: str = attr("The service's name.")
    namespace: str | None = attr(
        "Its namespace. Unset takes `NOMAD_NAMESPACE`, or else `default`.",
        default=None,
        computed=True,
    )
    filter: str | None = attr("A Nomad filter expression.", default=None)
    choose: str | None = attr(
        "`COUNT|KEY` picks that many instances, and the same ones for the same key.", default=None
    )
    registrations: list[Registration] = output(
        "The instances, sorted by ID, or in the order that `choose` gives."
    )


class ListedService(Model):
    name: str = output("The service's name.")
    namespace: str = output("Its namespace.")
    tags: list[str] = output("The tags of all its instances, sorted.")


class Services(Model):
    """Lists the services in Nomad's own registry."""

    namespace: str | None = attr(
        "The namespace, or `*` for all. Unset takes `NOMAD_NAMESPACE`, or else `default`.",
        default=None,
    )
    services: list[ListedService] = output("The services, sorted by namespace and name.")
