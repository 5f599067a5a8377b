"""Where the provider keeps what one call has to tell a later one."""

import os
from pathlib import Path


def data_folder() -> Path:
    """The CLI starts a provider in the root module's folder, also under `-chdir`."""
    return Path(os.environ.get("TF_DATA_DIR") or ".terraform", "nomad")
