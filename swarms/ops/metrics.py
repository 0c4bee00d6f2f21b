"""Prometheus metrics. They are read from the database, so any web process gives those of the whole fleet."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Count, Model, QuerySet, Sum
from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from swarms.models import Job, Mission, Worker

LANES = ("heavy", "fast")
USAGE = {
    "calls": "Model calls",
    "input_tokens": "Input tokens, cached ones included,",
    "cached_tokens": "Input tokens read from a provider's cache",
    "output_tokens": "Output tokens",
    "cost_usd": "Known cost in US dollars",
}
LANE = {"size": "Slots in the lane", "busy": "Slots in use", "waiting": "Calls waiting for a slot"}
RATE = {
    "rpm": "Requests in the last minute",
    "rpm_limit": "The set or learned limit on requests a minute",
    "tpm": "Tokens in the last minute",
    "tpm_limit": "The set or learned limit on tokens a minute",
    "throttled": "1 while calls are held back by a rate limit",
}


def exposition() -> bytes:
    return generate_latest(Fleet())


class Fleet(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from missions()
        yield from workers()


def missions() -> Iterator[Metric]:
    by_status = tally(Mission.objects.all(), "status")
    yield gauge("missions", "Missions", ["status"], ((status, by_status[status]) for status in Mission.Status.values))

    unfinished = [Job.State.QUEUED, Job.State.RUNNING, Job.State.WAITING]
    by_state = tally(Job.objects.filter(state__in=unfinished), "state")
    yield gauge("jobs", "Unfinished jobs", ["state"], ((state.value, by_state[state]) for state in unfinished))

    # Gauges, not counters: deleting a mission lowers them.
    totals = Mission.objects.aggregate(**{f"all_{column}": Sum(column, default=0) for column in USAGE})
    for column, meaning in USAGE.items():
        yield gauge(f"usage_{column}", f"{meaning} of all stored missions", [], [(totals[f"all_{column}"],)])


def workers() -> Iterator[Metric]:
    alive = list(Worker.objects.alive())
    yield gauge("workers", "Workers with a fresh heartbeat", [], [(len(alive),)])
    yield gauge("agents", "Agents at work", ["worker"], ((worker.name, worker.agents) for worker in alive))

    models = [(worker.name, each["model"], each) for worker in alive for each in worker.gauges]
    for key, meaning in LANE.items():
        rows = ((worker, model, lane, each[lane][key]) for worker, model, each in models for lane in LANES)
        yield gauge(f"lane_{key}", meaning, ["worker", "model", "lane"], rows)
    for key, meaning in RATE.items():
        yield gauge(key, meaning, ["worker", "model"], ((worker, model, each[key]) for worker, model, each in models))


def tally(rows: QuerySet[Model], column: str) -> Counter[str]:
    return Counter(dict(rows.order_by().values_list(column).annotate(Count("pk"))))


def gauge(name: str, meaning: str, labels: list[str], rows: Iterable[tuple[Any, ...]]) -> Metric:
    """Each row is its label values and then its number, which is None while unknown."""
    family = GaugeMetricFamily(f"hydra_{name}", meaning, labels=labels)
    for *values, number in rows:
        if number is not None:
            family.add_metric(values, float(number))
    return family
