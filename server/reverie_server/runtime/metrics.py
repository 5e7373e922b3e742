"""What Prometheus can scrape."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

REGISTRY = CollectorRegistry()
ProcessCollector(registry=REGISTRY)

_SECONDS = (0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10)

_CALLS = Counter("reverie_calls", "Finished calls", ["method", "code"], registry=REGISTRY)
_CALL_SECONDS = Histogram(
    "reverie_call_seconds", "Time spent on a call", ["method"], buckets=_SECONDS, registry=REGISTRY
)
calls, call_seconds = cache(_CALLS.labels), cache(_CALL_SECONDS.labels)  # the lookup outlasts the count
CALLS_IN_FLIGHT = Gauge("reverie_calls_in_flight", "Calls at work or waiting", registry=REGISTRY)
_LOOKUPS = Counter("reverie_cache_lookups", "Requests for rows", ["result"], registry=REGISTRY)
CACHE_HITS, CACHE_MISSES = _LOOKUPS.labels("hit"), _LOOKUPS.labels("miss")
CACHE_BYTES = Gauge("reverie_cache_bytes", "Size of the cached rows", registry=REGISTRY)
NEO4J_READS = Histogram(
    "reverie_neo4j_read_seconds", "Reads from Neo4j", ["kind"], buckets=_SECONDS, registry=REGISTRY
)
NEO4J_ROWS = Counter("reverie_neo4j_rows", "Rows read from Neo4j", registry=REGISTRY)
NEO4J_UP = Gauge("reverie_neo4j_up", "Whether Neo4j answers", registry=REGISTRY)


def forget_reads() -> None:
    """Start again from zero, after work that was not a caller's."""
    NEO4J_READS.clear()
    for counter in NEO4J_ROWS, CACHE_HITS, CACHE_MISSES:
        counter.reset()
