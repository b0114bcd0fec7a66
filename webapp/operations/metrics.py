"""What Prometheus reads. Requests are this process's own; the rest is the whole installation's."""

from collections.abc import Iterator

from django.db import DatabaseError, InterfaceError
from django.db.models import Max, Sum
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from webapp.annotation.models import Annotation
from webapp.jobs import broker
from webapp.operations import queues
from webapp.projects.models import Project

registry = CollectorRegistry()
requests = Histogram(
    "dragoman_request_seconds",
    "Time to answer a request",
    ["route", "status"],
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
    registry=registry,
)


def _from_the_database() -> Iterator[Metric]:
    workers = GaugeMetricFamily("dragoman_workers", "Workers that answer", labels=["queue"])
    jobs = GaugeMetricFamily("dragoman_jobs", "Jobs", labels=["queue", "state"])
    waits = GaugeMetricFamily("dragoman_longest_wait_seconds", "Of any job", labels=["queue"])
    for queue in queues.standing():
        workers.add_metric([queue.name], len(queue.workers))
        waits.add_metric([queue.name], queue.longest_wait)
        for state in "waiting", "running", "failed":
            jobs.add_metric([queue.name, state], len(getattr(queue, state)))
    yield from (workers, jobs, waits)
    items = Project.objects.aggregate(count=Sum("item_count", default=0))["count"]
    yield GaugeMetricFamily("dragoman_items", "Messages and sentences, copies aside", items)
    last = Annotation.objects.aggregate(last=Max("pk", default=0))["last"]
    yield CounterMetricFamily("dragoman_annotations", "Answers and imported labels", last)


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        try:
            found = list(_from_the_database())
        except (DatabaseError, InterfaceError):
            found = []
        yield from found
        yield GaugeMetricFamily("dragoman_database_up", "1 if it answers", bool(found))
        yield GaugeMetricFamily("dragoman_broker_up", "1 if it answers", broker.is_reachable())


registry.register(_Installation())
ProcessCollector(registry=registry)
