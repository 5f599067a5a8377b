"""What builds, documents and releases the provider. None of it is shipped."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
