"""Telling workers, through Celery, that a job is ready. A lost message costs only the wait for a sweep."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.db import transaction

log = logging.getLogger(__name__)

SWEEP_AFTER_SECONDS = 1.0

# Set while this process has a Celery worker, the only one that can hear `memory://`.
worker_is_here = threading.Event()

# A broker that is down must not hold up whoever committed the job.
_sender = ThreadPoolExecutor(1, "hydra-wakeups")


def sweep_time() -> float:
    """When a job that is queued now should be claimed even without its message."""
    return time.time() + SWEEP_AFTER_SECONDS * _has_listeners()


def announce(job_id: int) -> None:
    if _has_listeners():
        transaction.on_commit(lambda: _sender.submit(_send, job_id, sweep_time()), robust=True)


def _has_listeners() -> bool:
    return bool(settings.HYDRA_REDIS_URL) or worker_is_here.is_set()


def _send(job_id: int, stale_at: float) -> None:
    from swarms.tasks import take_job

    try:
        if time.time() < stale_at:
            take_job.apply_async((job_id,), retry=False)
    except Exception as error:
        log.warning("The broker did not take job %s, so a worker's sweep will: %s", job_id, error)
