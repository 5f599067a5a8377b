from acceptance.reference.acl.conftest import issuer
from acceptance.reference.objects.conftest import enterprise, proxy, scheduler

__all__ = ["enterprise", "issuer", "proxy", "scheduler"]
