import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Patience:
    """How long a failing provider is borne with. Times are in seconds."""

    retries: int = 8
    first_backoff: float = 0.5
    longest_backoff: float = 16
    outage: float = 60  # of throttling or silence, with no success
    longest_wait: float = 300  # that a provider may ask for
    refusals: int = 30  # of one request while others get through

    def backoff(self, failures: int, retry_after: float | None = None) -> float:
        if retry_after:
            return retry_after + random.uniform(0, min(retry_after, self.first_backoff) / 5)
        longest = min(self.longest_backoff, self.first_backoff * 2.0 ** min(failures - 1, 30))
        return random.uniform(longest / 2, longest)
