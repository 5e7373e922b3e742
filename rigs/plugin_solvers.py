"""Another package's solvers, which can be made to dawdle, to wait or to fail."""

import time
from dataclasses import dataclass
from pathlib import Path

from reverie_server.solvers.base import Step, parameter


@dataclass(frozen=True)
class Alphabet:
    """The first labels in <b>name</b> order."""

    backwards: bool = parameter(False, "start from the end")
    steps: int = parameter(1, "how many steps to take", minimum=1)
    pause: float = parameter(0.0, "seconds a step", minimum=0)
    fault: str = parameter("", "fail with this text, reversed")

    def search(self, neighbourhood, size, rng, stride):
        if self.fault:
            raise RuntimeError(self.fault[::-1])
        pool = neighbourhood.pool[::-1] if self.backwards else neighbourhood.pool
        for step in range(1, self.steps + 1):
            time.sleep(self.pause)
            yield Step(step, pool[: size - neighbourhood.cues], numbers={"parity": step % 2})


@dataclass(frozen=True)
class Gated:
    """Keeps its call under way for as long as a test needs, and is never taken for slow."""

    gate: str = parameter(".", "answer once this path exists")

    def search(self, neighbourhood, size, rng, stride):
        while not Path(self.gate).exists():
            time.sleep(0.01)
        yield Step(None, neighbourhood.pool[: size - neighbourhood.cues])
