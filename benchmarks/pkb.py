"""Reading and validating a Peekaboom-sized folder of .pkb files, beside `cat` on a warm cache."""

import json
import random
import subprocess
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

from benchmarks.harness import Figure, seconds

PER_CORPUS = False

FILES = 57_000
FILE_BYTES = 20_000
WORDS = 8_400
REPEATS = 3
MEMORY_LIMIT_MB = 500

# A process of its own, so that its time includes the imports and its peak memory is the reader's alone.
# On Linux, ru_maxrss would start from the parent's.
_READ = """
import json, re, resource, sys
from pathlib import Path
from reverie_graph.corpus import ReadOptions, read_corpus

corpus = read_corpus([sys.argv[1]], ReadOptions(boxes=sys.argv[2] or None))
if sys.platform == "linux":
    peak = 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
else:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([corpus.summary.images_read, peak / 1e6]))
"""


def measure(bench, files=FILES):
    with tempfile.TemporaryDirectory(dir=bench.scratch) as folder:
        write_games(Path(folder), files)
        _cat(folder)  # warms the cache
        results, ours, labels_alone, baseline = [], [], [], []
        for _ in range(REPEATS):
            baseline.append(seconds(_cat, folder))
            ours.append(seconds(lambda: results.append(_read(folder))))
            labels_alone.append(seconds(_read, folder, "none"))
    assert all(images == files for images, _ in results)
    yield Figure(
        f"{files:,} .pkb files read, validated and counted, against cat", min(ours), min(baseline), within=8
    )
    yield Figure("the same with --boxes none, against cat", min(labels_alone), min(baseline), within=8)
    peak = max(peak for _, peak in results)
    yield Figure("peak memory of that read, against its limit", peak, MEMORY_LIMIT_MB, within=1, unit="MB")


def _cat(folder):
    subprocess.run(
        ["find", folder, "-name", "*.pkb", "-exec", "cat", "{}", "+"], stdout=subprocess.DEVNULL, check=True
    )


def _read(folder, boxes=""):
    return json.loads(
        subprocess.run([sys.executable, "-c", _READ, folder, boxes], capture_output=True, check=True).stdout
    )


def write_games(folder, files, seed=0):
    """Write files like the real ones: a long tail of words, and rounds of reveals, guesses and passes."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwyz", k=rng.randint(3, 9))) for _ in range(WORDS)]
    weights = list(accumulate(1 / rank for rank in range(1, WORDS + 1)))
    openings = [_opening(rng, words) for _ in range(2000)]
    for _ in range(files):
        image = f"{rng.getrandbits(128):032x}"
        own = rng.choices(words, cum_weights=weights, k=rng.randint(2, 14))
        rounds, room = [], FILE_BYTES * rng.uniform(0.4, 1.55)
        while room > 0:
            word = rng.choice(own)
            passed = "((5595 b)((x)()))((8238 p)((x)()))"
            events = rng.choice(openings) + f"((30000 p)((g)({word})))" if rng.random() < 0.7 else passed
            rounds.append(f"(n)(({image})({word}))(33.59.7.1.7.2005)(297 212)(p 1001 b 1002)({events})\n")
            room -= len(rounds[-1])
        (folder / f"{image}.pkb").write_text("".join(rounds))


def _opening(rng, words):
    events, clock = [], 1000
    for _ in range(rng.randint(8, 55)):
        clock += rng.randint(150, 400)
        reveal = f"b)((b)({rng.randrange(300)} {rng.randrange(220)})))"
        events.append(f"(({clock} " + (reveal if rng.random() < 0.93 else f"p)((g)({rng.choice(words)})))"))
    return "".join(events)
