"""An ACT-R agent whose memory for scenes is Reverie. It needs pyactr, and the full Reverie for its Engine.

python examples/actr_agent.py
"""

import pyactr as actr

from reverie_server import Engine

ODD_BITS = 1.0  # a label that is more surprising than this catches the agent's eye

actr.chunktype("thing", "number")
actr.chunktype("task", "state number")


class Agent:
    """Names what it sees by retrieval from ACT-R's declarative memory, which Reverie primes."""

    def __init__(self, memory: Engine) -> None:  # a reverie.Client of a writable service would do as well
        self._memory = memory

    def perceive(self, labels: list[str]) -> str | None:
        """Learn a scene, and return the object that did not belong in it, if there was one."""
        surprise = self._memory.surprise(labels)
        self._memory.observe(labels)
        return next((label for label, bits in surprise.labels.items() if bits > ODD_BITS), None)

    def seconds_to_name(self, target: str, context: list[str]) -> float:
        """Run the model on one object of a scene, and return the simulated time."""
        labels = [target, *context]
        strengths = self._memory.associations(labels).matrix  # S_ji, from row j to column i
        model = actr.ACTRModel(
            subsymbolic=True, baselevel_learning=False, retrieval_threshold=-20, latency_factor=0.3
        )
        for number in range(len(labels)):
            chunk = actr.makechunk(typename="thing", number=f"n{number}")
            model.decmem.add(chunk)
            # ACT-R's spreading activation, the sum of W_j S_ji, with even weights over the context.
            model.decmem.add_activation(chunk, float(strengths[1:, number].mean()))
        model.goal.add(actr.makechunk(typename="task", state="seen", number="n0"))
        model.productionstring(
            name="recall",
            string="""=g> isa task state seen number =n
            ==> =g> isa task state recalling +retrieval> isa thing number =n""",
        )
        model.productionstring(
            name="name", string="=g> isa task state recalling =retrieval> isa thing ==> ~g>"
        )
        simulation = model.simulation(trace=False, gui=False)
        while True:
            simulation.step()
            if simulation.current_event and simulation.current_event.action == "RULE FIRED: name":
                return simulation.show_time()


def main() -> None:
    office = ["desk", "monitor", "chair", "lamp"]
    with Engine.from_corpus("demo") as world, Engine.empty() as memory:
        agent = Agent(memory)
        print(f"At first, naming the keyboard takes {agent.seconds_to_name('keyboard', office):.3f} s.")
        for image in list(world.images())[::10]:
            agent.perceive(list(image.labels))
        print(f"It has seen {memory.graphs()[0].images} scenes.")
        for target in "keyboard", "elephant":
            print(f"Naming the {target} in an office takes {agent.seconds_to_name(target, office):.3f} s.")
        print(f"In an office, it expects: {', '.join(each.label for each in memory.predict(office, 3))}.")
        for extra in "keyboard", "elephant":
            print(
                f"In an office with the {extra}, it notices: {agent.perceive([*office, extra]) or 'nothing'}."
            )


if __name__ == "__main__":
    main()
