"""A server compiles before it serves, so that no caller waits."""

import subprocess
import sys

PROGRAM = """
import gc
from numba.core.dispatcher import Dispatcher
from reverie_server import Engine
from reverie_server.transport.warm_up import compile_everything

def compiled():
    kernels = (item for item in gc.get_objects() if issubclass(type(item), Dispatcher))
    return {(kernel.__name__, str(signature)) for kernel in kernels for signature in kernel.signatures}

compile_everything()
before = compiled()
with Engine.from_corpus("demo") as engine:
    for cues in "mouse", "tree", ["mouse", "desk"], ["mouse", "sky"]:
        for solver in engine.solvers():
            for size in 3, 12:
                engine.imagine(cues, solver=solver.name, size=size, seed=0, alternatives=3, layout=True)
            list(engine.trace(cues, solver=solver.name, seed=0))
        engine.imagine(cues, solver="evidence", temperature=1, seed=0, layout=True)
        for call in engine.senses, engine.neighbours, engine.predict, engine.surprise, engine.export:
            call(cues)
    engine.layout(["sky", "tree", "grass"], {"sky": (0, 0, 1, 0.4)}, temperature=1, seed=0)
print(len(before), *sorted(compiled() - before))
"""


def test_no_call_compiles_after_the_warm_up():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    warmed, *late = done.stdout.split()
    assert int(warmed) > 5 and not late
