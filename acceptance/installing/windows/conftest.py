import os

# `make test-platforms` sets this, which also makes the other folders' tests use the Windows zip.
collect_ignore_glob = [] if os.environ.get("UNDER_WINE") else ["test_*.py"]
