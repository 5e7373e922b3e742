"""What being traceable costs a call that is not traced.

No solver has a version without steps. So the steps that untraced searches yield are built and drained
again on their own, and the baseline is the call less that time.
"""

from benchmarks.harness import Figure, seconds
from benchmarks.warm import engine_of, random_cues
from reverie_server.search import answers
from reverie_server.solvers import Step
from reverie_server.solvers.registry import make_solver

CUES = {"evidence": 3000, "coherencer": 3000, "thagard": 300, "coherence-net": 50}


def measure(bench):
    engine = engine_of(bench)
    graph = engine.service.catalogue.graph()
    for name, count in CUES.items():
        cues, solver = random_cues(bench, count), make_solver(name)
        searches = []
        for cue in cues:
            neighbourhood, rng = graph.neighbourhood(graph.find([cue])), answers.generator(0, [cue])
            searches.append(list(answers.steps(neighbourhood, solver, 5, rng, answers.UNTRACED)))
        calls = sum(seconds(engine.imagine, cue, solver=name, seed=0) for cue in cues)
        steps = seconds(drain_each, searches)  # a clock for each would take a good part of that time
        yield Figure(
            f"{name}, untraced, against no steps", calls / count, (calls - steps) / count, within=1.05
        )


def drain_each(searches):
    for search in searches:
        for _ in rebuilt(search):
            pass


def rebuilt(steps):
    for step in steps:
        vectors = {name: vector.copy() for name, vector in step.vectors.items()}
        named = {"numbers": dict(step.numbers), "vectors": vectors, "places": dict(step.places)}
        yield Step(step.iteration, step.imagined.copy(), **named)
