from acceptance.support.client import connect
from nomad_provider.listing import entries


def test_pages_hold_each_object_once_although_namespaces_share_a_prefix(nomad, name):
    expected = [(namespace, f"{name}/{n}") for namespace in (name, f"{name}-b") for n in range(3)]
    for namespace, path in expected:
        nomad.put("/v1/namespace", body={"Name": namespace})
        nomad.put(f"/v1/var/{path}", namespace=namespace, body={"Items": {"a": "b"}})
    listed = entries(connect(nomad), "nomad_variable", prefix=name, page_size=2)
    # It ends even if the list does not.
    first = [(entry.namespace, entry.key) for entry, _ in zip(listed, range(20), strict=False)]
    assert first == expected
