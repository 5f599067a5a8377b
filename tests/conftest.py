import pytest


@pytest.fixture(autouse=True)
def _own_data_folder(monkeypatch, tmp_path_factory, request):
    """What one test's provider hands over must not reach the next."""
    folder = tmp_path_factory.getbasetemp() / "data" / str(abs(hash(request.node.nodeid)))
    monkeypatch.setenv("TF_DATA_DIR", str(folder))
