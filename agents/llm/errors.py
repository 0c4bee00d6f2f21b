from enum import StrEnum


class Fault(StrEnum):
    THROTTLED = "throttled"
    TRANSIENT = "transient"  # overload, a dropped or silent connection, a broken stream
    CONTEXT_TOO_LONG = "context_too_long"
    OUT_OF_TIME = "out_of_time"  # the reply outlasted `Request.stream_seconds`; never retried
    REJECTED = "rejected"  # this request is refused, and would be again
    UNUSABLE = "unusable"  # no request can succeed: a bad key, an empty account, an unknown model, an outage


class ModelError(Exception):
    """A model call failed. The text is for people, and never holds a key."""

    def __init__(self, fault: Fault, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after
