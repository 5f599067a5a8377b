"""What the launcher has the zip's Python run."""

import os
import sys

from nomad_provider.cli import main

# Without this file, as on older Alpine, glibc before 2.35 puts DNS's word above /etc/hosts.
if sys.platform == "linux" and not os.path.exists("/etc/nsswitch.conf"):
    import ctypes

    ctypes.CDLL(None)["__nss_configure_lookup"](b"hosts", b"files dns")

main()
