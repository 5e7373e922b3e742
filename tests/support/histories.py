"""Random images, and the check that a graph which has learnt answers as a fresh load of the same images."""

import dataclasses

from reverie import FailedPrecondition, NotFound
from reverie_graph.corpus import count_label_sets
from reverie_server import Engine
from reverie_server.solvers.registry import solver_names


def random_image(rng, vocabulary=40):
    """Return labels, each with its boxes. Rare labels keep turning up, anywhere in name order."""
    numbers = {min(int(rng.paretovariate(0.6)), vocabulary * 5) for _ in range(rng.randint(1, 9))}
    image = {f"{'mxbtf'[number % 5]}{number}": [] for number in numbers}
    for boxes in image.values():
        for _ in range(rng.choice([0, 1, 1, 2])):
            x, y = rng.random() / 2, rng.random() / 2
            boxes.append((x, y, x + rng.uniform(0.05, 0.5), y + rng.uniform(0.05, 0.5)))
    return image


def counted(images):
    return count_label_sets(images).graph


def assert_answers_as_fresh(api, name, images, rng):
    """Compare every call. Only the version differs, and that only until consolidation."""
    with Engine.from_label_sets(images, graph=name) as fresh:
        labels = [label.name for label in fresh.labels(limit=1000)]
        for ask in _questions(rng, labels, name):
            answer, expected = _plain(ask, api), _plain(ask, fresh)
            assert answer == expected, f"{answer}\n{expected}"


def _questions(rng, labels, name):
    on = {"graph": name}
    cues, scene = rng.sample(labels[:12], min(2, len(labels))), rng.sample(labels, min(5, len(labels)))
    for solver in solver_names():
        options = on | {"solver": solver, "seed": rng.randrange(100), "size": rng.randint(3, 7)}
        options |= {"max_iterations": 3} if solver == "coherence-net" else {}
        yield lambda api, options=options: api.imagine(cues[0], alternatives=2, **options)
        yield lambda api, options=options: api.imagine(cues, exclude=["m5", "x1", "nonesuch"], **options)
    yield lambda api: api.imagine(scene[0], seed=1, **on)
    yield lambda api: list(api.trace(cues[0], seed=1, solver="thagard", max_iterations=4, **on))
    yield lambda api: api.senses(cues[0], seed=1, **on)
    yield lambda api: api.neighbours(cues, **on)
    yield lambda api: api.layout(labels[:6], **on)
    yield lambda api: api.layout(scene, temperature=1, seed=1, **on)
    yield lambda api: api.labels("1", **on)
    yield lambda api: api.resolve("m10 x", **on)
    yield lambda api: api.imagine("t133", seed=1, **on)
    yield lambda api: api.predict([*scene, "b77"], 20, **on)
    yield lambda api: api.surprise([*scene, "b77"], **on)
    yield lambda api: api.associations([*scene, "b77"], **on)
    yield lambda api: list(api.export(**on).edges())
    yield lambda api: list(api.export(cues[0], **on).edges())
    yield lambda api: list(api.images(**on))
    yield lambda api: [
        (g.images, g.labels, g.edges, g.mean_p, g.has_boxes) for g in api.graphs() if g.name == name
    ]
    if len(cues) > 1:
        yield lambda api: api.score(cues, **on)


def _plain(ask, api):
    try:
        return _without_version(ask(api))
    except (FailedPrecondition, NotFound) as error:
        return str(error)


def _without_version(value):
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.name != "version"]
        return {name: _without_version(getattr(value, name)) for name in names}
    return [_without_version(item) for item in value] if isinstance(value, list | tuple) else value
