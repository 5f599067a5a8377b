"""Turning the zips in dist/ into a signed release, and a release into a private registry."""


class ReleaseError(Exception):
    """A failure to show without a traceback."""
