"""How often a sentence's counts and relations hold in its layout.

    python -m benchmarks.descriptions coco.csv.gz prompts.jsonl [--half 0|1] [--misses]

Each line of prompts.jsonl has a `text`, its `kind`, and either `counts`, or a `relation` and two `labels`.
docs/methods/words.md gives the source and explains the figures.
"""

import argparse
import json
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.echo import echo
from benchmarks.harness import seconds
from reverie import ReverieError
from reverie_server import Engine


def direction(one, other):
    """Return which way one box lies from another, by the line between their centres."""
    across = (one.xmin + one.xmax) - (other.xmin + other.xmax)
    down = (one.ymin + one.ymax) - (other.ymin + other.ymax)
    if abs(across) > abs(down):
        return "right" if across > 0 else "left"
    return "bottom" if down > 0 else "top"


def is_obeyed(prompt, objects):
    if "counts" in prompt:
        counts = Counter(each.label for each in objects)
        return all(counts[label] == count for label, count in prompt["counts"])
    ones, others = ([each.box for each in objects if each.label == label] for label in prompt["labels"])
    right = ("left", "right") if prompt["relation"] == "next to" else (prompt["relation"],)
    return any(direction(one, other) in right for one in ones for other in others if one is not other)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.descriptions", description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("--half", type=int, choices=(0, 1), help="only the even or the odd lines, from 0")
    parser.add_argument("--misses", action="store_true", help="show each miss")
    args = parser.parse_args()
    prompts = list(map(json.loads, args.prompts.read_text("utf-8").splitlines()))
    results, times = defaultdict(list), defaultdict(list)
    with Engine.from_corpus(args.corpus) as engine, echo() as call:
        for seed, prompt in list(enumerate(prompts))[args.half or 0 :: 1 if args.half is None else 2]:
            text = prompt["text"]
            try:
                objects = engine.imagine(text=text, layout=True, seed=seed).layout.objects
            except ReverieError:
                objects = ()
            else:
                times["an echo"].append(min(seconds(call) for _ in range(3)))
                times["resolve"].append(seconds(engine.resolve, text))
                times["imagine"].append(seconds(partial(engine.imagine, text=text, layout=True)))
            results[prompt["task"], prompt["kind"]].append(obeyed := is_obeyed(prompt, objects))
            if args.misses and not obeyed:
                print(f"{prompt}\n    {engine.resolve(text).description.to_dict()}")
    for (task, kind), right in sorted(results.items()):
        print(f"{task}, {kind}s: {sum(right)} of {len(right)} right, {np.mean(right):.1%}")
    floor = np.median(times.pop("an echo"))
    for work, taken in times.items():
        median = np.median(taken)
        print(f"{work}, warm and in process: median {median * 1000:.2f} ms, {median / floor:.1f} echoes")


if __name__ == "__main__":
    main()
