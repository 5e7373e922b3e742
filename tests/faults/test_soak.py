"""100,000 mixed calls from 32 clients, observations among them, with 20 reloads and 5 kills of Neo4j."""

import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from reverie import Scene, Unavailable
from reverie_server.solvers.registry import solver_names
from rigs.private_neo4j import private_neo4j
from rigs.servers import eventually, publish, serve
from tests.support.corpora import graph_of
from tests.support.versions import CUES, two_versions

CALLS, CLIENTS, RELOADS, KILLS = 100_000, 32, 20, 5


def random_call(rng):
    """Return a function that makes one call on any Api, and gives its result with the graph's version."""
    cue, other = rng.sample(CUES, 2)
    options = {"seed": rng.randrange(100), "size": rng.randint(3, 8)}
    solver = rng.choice(solver_names())
    calls = {
        lambda api: api.imagine(cue, **options): 60,
        lambda api: api.imagine(cue, solver=solver, **options): 15,
        lambda api: api.imagine([cue, other], exclude=CUES[::7], alternatives=2, **options): 5,
        lambda api: api.imagine_many([other, "nonesuch", cue], **options)[-1]: 5,
        lambda api: list(api.trace(cue, solver="coherencer", **options))[-1].scene: 4,
        lambda api: api.senses(cue, **options)[0].scene: 1,
        lambda api: api.score([cue, other]): 5,
        lambda api: api.neighbours(cue): 5,
    }
    return rng.choices(list(calls), list(calls.values()))[0]


@pytest.mark.long
@pytest.mark.timeout(1800)
def test_soak(tmp_path):
    versions = two_versions("soak")
    graphs = [graph for graph, _ in versions.values()]
    outcomes = [Counter() for _ in range(CLIENTS)]
    observed = {}
    rounds_begun, neo4j_may_be_away, spells = 1, False, 0

    def make_calls(number):
        rng = random.Random(number)
        with server.client(timeout=20, graph="soak") as client:  # a hang would raise DeadlineExceeded
            for made in range(CALLS // CLIENTS):
                # Keep in step with the reloads, so that each one happens under calls.
                while made * CLIENTS * RELOADS >= rounds_begun * CALLS:
                    time.sleep(0.05)
                call, spell, excused = random_call(rng), spells, neo4j_may_be_away
                try:
                    result = call(client)
                    if made % 50 == 0:
                        observe(
                            client, f"{number} {made}", [*rng.sample(CUES, 4), f"new {rng.randrange(300)}"]
                        )
                except Unavailable as error:
                    result = error
                if isinstance(result, Unavailable):
                    assert excused or spell != spells, result
                    time.sleep(0.05)
                else:
                    assert result == call(versions[result.version][1])
                outcomes[number][type(result)] += 1

    def observe(client, id, labels):
        """Repeat it until it is acknowledged, and then see it."""
        while id not in observed:
            with suppress(Unavailable):
                client.observe(labels, id, graph="learning", create=True)
                observed[id] = labels
            time.sleep(0.05)
        assert not client.surprise(labels, graph="learning").unknown

    def calls_made():
        for caller in callers:
            if caller.done():
                caller.result()
        return sum(sum(list(counter.values())) for counter in outcomes)

    with private_neo4j(tmp_path) as neo4j:
        publish(neo4j.settings, "soak", graphs[0])
        with (
            serve(neo4j.settings, tmp_path, "--writable") as server,
            server.client() as watcher,
            ThreadPoolExecutor(CLIENTS) as threads,
        ):
            callers = [threads.submit(make_calls, number) for number in range(CLIENTS)]
            memory = []
            try:
                for number in range(1, RELOADS + 1):
                    rounds_begun = number
                    publish(neo4j.settings, "soak", graphs[number % 2])
                    if number % (RELOADS // KILLS) == 2:
                        neo4j_may_be_away, spells = True, spells + 1
                        os.kill(neo4j.java_pid, signal.SIGKILL)
                        neo4j.stop()
                        neo4j.start()
                        eventually(lambda: not watcher.status().problems)
                        neo4j_may_be_away = False
                    eventually(lambda: calls_made() >= (rounds_begun - 0.1) * CALLS / RELOADS, 300)  # noqa: B023
                    memory.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
            finally:
                rounds_begun = RELOADS
            eventually(lambda: calls_made() == CALLS, 300)
            assert watcher.consolidate(graph="learning").version == graph_of(observed).version
    total = sum(outcomes, Counter())
    print({kind.__name__: count for kind, count in total.items()}, "MiB:", [round(size) for size in memory])
    assert spells == KILLS and total[Scene] > 0.8 * CALLS
    assert max(memory[RELOADS // 4 :]) - memory[RELOADS // 4] < 25
    assert "call_failed" not in server.log.read_text()
