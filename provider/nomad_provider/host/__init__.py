"""Everything that differs between Windows and the other systems. Both modules offer the same names.

Use it as `from nomad_provider.host import host`. Every launch loads it, so it imports little.
"""

import sys

if sys.platform == "win32":
    from nomad_provider.host import windows as host
else:
    from nomad_provider.host import posix as host

__all__ = ["host"]
