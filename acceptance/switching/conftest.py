from acceptance.reference.acl.conftest import issuer, policies
from acceptance.reference.objects.conftest import enterprise, proxy, scheduler

__all__ = ["enterprise", "issuer", "policies", "proxy", "scheduler"]
