"""Running every compiled loop once, so that no caller waits for numba."""

from reverie_server.engine import Engine
from reverie_server.runtime import metrics
from reverie_server.runtime.logs import log


def compile_everything() -> None:
    scenes = [
        [f"{topic} {(start + step) % 40}" for step in range(6)] for topic in "ab" for start in range(40)
    ]
    with Engine.from_label_sets(["cue", *labels] for labels in scenes) as engine:
        engine.senses("cue")
        engine.imagine(["cue", "a 1"])
        engine.score(["cue", "a 1"])
        engine.imagine_many(["misspelt"])
        engine.observe(["cue", "a 1", "new"], boxes={"cue": (0, 0, 1, 0.5), "new": (0.2, 0.4, 0.5, 1)})
        engine.layout(["cue", "cat"], relations=[("cue", "on", "cat"), ("cue", "under", "cat")])
        engine.imagine(
            "cue", solver="coherence-net", threshold=1, max_iterations=2
        )  # reaches its tournaments
        for solver in engine.solvers():
            try:
                engine.imagine("cue", solver=solver.name, seed=0)
                engine.imagine("cue", solver=solver.name, seed=0, allow=["a 1"])
                list(engine.trace("cue", solver=solver.name, seed=0))
            except Exception:  # another package's solver must not keep ours from being served
                log.exception("solver_failed", solver=solver.name)
    metrics.forget_reads()
