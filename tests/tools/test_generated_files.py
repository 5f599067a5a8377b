from tools import ROOT, compile_proto, docs


def test_the_reference_pages_are_current():
    assert docs.stale(docs.DOCS, docs.pages()) == [], "run `make docs`"


def test_the_protocol_module_is_current(tmp_path):
    assert compile_proto.compile_into(tmp_path) == 0
    for name in ("protocol_pb2.py", "protocol_pb2.pyi"):
        path = f"nomad_provider/plugin/{name}"
        committed = (ROOT / "provider" / path).read_text()
        assert committed == (tmp_path / path).read_text(), "run `make proto`"
