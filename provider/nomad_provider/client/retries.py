"""When to try a request again, and how a write is kept from being done twice."""

import random
from collections.abc import Callable
from typing import TypeVar

from nomad_provider.client.errors import RateLimitError, RequestError, UnreachableError
from nomad_provider.client.waiting import Deadline, Interruption
from nomad_provider.diagnostics.errors import CancelledError, ProviderError
from nomad_provider.diagnostics.log import log

T = TypeVar("T")

#: The pauses between tries: about 20 s in all, which outlasts an election.
BACKOFF = (0.1, 0.2, 0.4, 0.8, 1.6, 3.0, 4.0, 5.0, 5.0)
# A port that has never answered is more often a wrong address than a restart: about 3 s.
_RETRIES_BEFORE_FIRST_CONTACT = 5
# The limit for all tries together, since a single one can be slow to fail.
_MOST_SECONDS = 60
IN_DOUBT = (
    "\n\nThe reply was lost, so Nomad may have made the change. Apply again to finish it. If that "
    "reports that the object exists already, import it."
)


class Retries:
    def __init__(self, interruption: Interruption) -> None:
        self._interruption = interruption
        self._ever_answered = False
        #: A request was given up, and Nomad has not answered since. Terraform goes on to every
        #: other resource, and each must not wait as long again.
        self.outage = False

    def mark_answered(self) -> None:
        self._ever_answered, self.outage = True, False

    def persist(
        self,
        attempt: Callable[[], T],
        after_each_failure: Callable[[RequestError], object] | None = None,
    ) -> T:
        pauses, until = 0, None
        while True:
            try:
                return attempt()
            except RateLimitError:  # Nomad is up, and `Pace` has waited already
                raise
            except RequestError as error:
                if after_each_failure:
                    after_each_failure(error)
                until = until or Deadline(_MOST_SECONDS)
                if not (until.remaining > error.retry_after and pauses < self._most_pauses(error)):
                    self.outage |= error.transient or isinstance(error, UnreachableError)
                    raise
                log("warn", "trying a request again", cause=error.summary, tries=pauses + 1)
                pause = max(error.retry_after, BACKOFF[pauses] * random.uniform(0.75, 1.25))
            self._interruption.sleep(pause)
            pauses += 1

    def _most_pauses(self, error: RequestError) -> int:
        if self.outage or not error.transient:
            return 0
        refused = isinstance(error, UnreachableError) and not error.ambiguous
        is_first_contact = refused and not self._ever_answered
        return _RETRIES_BEFORE_FIRST_CONTACT if is_first_contact else len(BACKOFF)

    def write(self, send: Callable[[], T], landed: Callable[[], T | None] | None) -> T:
        """Retry a write. Once a reply has been lost, look for its result before each new try."""
        in_doubt = False

        def attempt() -> T:
            nonlocal in_doubt
            if in_doubt and landed and (result := landed()) is not None:
                return result
            try:
                return send()
            except (RequestError, CancelledError) as error:
                unanswered = isinstance(error, CancelledError) or error.ambiguous
                in_doubt |= unanswered
                # Look before the pause too, so that Ctrl-C cannot lose a write that happened.
                if in_doubt and landed:
                    if (result := landed()) is not None:
                        return result
                    in_doubt = unanswered or (isinstance(error, RequestError) and error.transient)
                raise

        try:
            return self.persist(attempt)
        except ProviderError as error:
            if in_doubt:
                error.detail += IN_DOUBT
                if isinstance(error, RequestError):
                    error.ambiguous = True
            raise
