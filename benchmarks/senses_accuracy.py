"""How often senses are found where they were planted, and where they were not.

    python -m benchmarks.senses_accuracy PATH...

docs/methods/senses.md explains the definitions.
"""

import argparse
from pathlib import Path

import numpy as np

from reverie_graph.corpus import ReadOptions, read_corpus
from rigs.merged_words import measure


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="+", metavar="PATH", help="each is measured as a corpus of its own")
    parser.add_argument("--half", choices=["fresh", "tuning"], default="fresh", help="which labels to draw")
    parser.add_argument("--samples", type=int, default=500, help="how many pairs, and how many labels")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for path in args.paths:
        print(f"{Path(path).name}, {args.half} half")
        graph = read_corpus([path], ReadOptions(min_labels=5)).graph
        for name, values in measure(graph, args.half, args.samples, args.seed).items():
            print(f"  {name:40}{np.mean(values):7.1%} of {len(values)}" if values else f"  {name:40}   none")


if __name__ == "__main__":
    main()
