"""A clock, and requests with chosen outcomes."""

from nomad_provider.client.errors import NomadError, RateLimitError, UnreachableError


class Clock:
    """Time that passes only while something sleeps."""

    def __init__(self):
        self.pauses = []

    def monotonic(self):
        return 1000 + sum(self.pauses)

    def sleep(self, seconds):
        self.pauses.append(seconds)


class Tries:
    """A function that has these outcomes in turn, and the last one from then on."""

    def __init__(self, *outcomes):
        self.outcomes, self.count = outcomes, 0

    def __call__(self):
        self.count += 1
        outcome = self.outcomes[min(self.count, len(self.outcomes)) - 1]
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


def failure(status=500, text="No cluster leader", retry_after=0):
    error = (RateLimitError if status == 429 else NomadError)("Failed", "", status, text)
    error.retry_after = retry_after
    return error


def lost_reply():
    return UnreachableError("nomad", "broke", transient=True, ambiguous=True)


def closed_port():
    return UnreachableError("nomad", "refused", transient=True, ambiguous=False)
