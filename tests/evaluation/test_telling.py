"""Telling scenes, own scenes and variety, worked out again from the corpus and the CSV files."""

import json
import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import fmean

import pytest

from reverie_server import Engine
from reverie_server.solvers import Step, parameter, registry
from tests.support.evaluations import command, evaluate, imagined, label_sets, write_corpus

IMAGES = label_sets()
SCORE = "held-out-random"


def is_recognised(row, cues, other):
    def n(*labels):
        return sum(image.issuperset(labels) for image in other)

    known = [label for label in imagined(row) if n(label)]
    scores = {
        cue: sum(math.log((n(cue, b) + 2 * n(b) / len(other)) / (n(cue) + 2)) for b in known)
        for cue in cues - set(imagined(row))
    }
    return sum(score > scores[row["cue"]] + 1e-9 for score in scores.values()) < 5


def test_a_scene_is_telling_when_it_is_confirmed_and_a_listener_recognises_its_cue(output):
    rows, (_, other) = output.rows(score=SCORE, split="1"), output.halves(IMAGES, "random", 1)
    cues = {row["cue"] for row in rows}
    for row in rows:
        recognised = is_recognised(row, cues, other)
        assert int(row["recognised"]) == recognised
        assert int(row["telling"]) == (recognised and row["coherent"] == "1")
    assert len({(row["recognised"], row["coherent"]) for row in rows}) == 4
    assert {row["telling"] for row in output.rows(score="coherent")} == {""}


def test_the_listener_chooses_among_all_cues_even_for_a_sample(output, corpus, tmp_path):
    flags = "--solver", "random", "--seed", 7, "--splits", 1, "--sample", 8
    sampled = evaluate(tmp_path, "--corpus", corpus, *flags)
    whole = {row["cue"]: row["recognised"] for row in output.rows(score=SCORE, split="1", solver="random")}
    some = {row["cue"]: row["recognised"] for row in sampled.rows(score=SCORE)}
    assert some.items() <= whole.items() and set(some.values()) == {"0", "1"}
    assert "raises the share of own scenes" in sampled.printed


def test_the_totals_average_the_splits(output):
    score = output.score(SCORE)
    for total in score["totals"]:
        solver = total["setting"]["solver"]
        splits = [output.rows(score=SCORE, split=split, solver=solver) for split in "12"]
        for rows in splits:
            scenes = Counter(frozenset(imagined(row)) for row in rows)
            for row in rows:
                row["own"] = scenes[frozenset(imagined(row))] == 1
        for name in "recognised", "telling", "own":
            share = fmean(fmean(int(row[name]) for row in rows) for rows in splits)
            assert total[name]["share"] == pytest.approx(share)
            assert total[name]["interval"][0] < share <= total[name]["interval"][1]
            assert f"{100 * share:.1f}" in output.printed
            by_cue = Counter(row["cue"] for rows in splits for row in rows if int(row[name]))
            cues = output.rows("cues.csv", score=SCORE, solver=solver)
            assert Counter({row["cue"]: int(row[f"{name}_runs"]) for row in cues}) == by_cue
    top_n, chance, _ = score["totals"]
    assert top_n["own"]["share"] < chance["own"]["share"]
    difference = chance["telling"]["share"] - top_n["telling"]["share"]
    assert score["telling_comparisons"][0]["difference"] == pytest.approx(difference)


@pytest.mark.parametrize("way", ["seeds", "alternatives"])
def test_variety_counts_distinct_confirmed_scenes_and_their_labels(output, way):
    halves = {split: output.halves(IMAGES, "random", split) for split in "12"}
    for total in output.score(SCORE)["totals"]:
        solver, tries = total["setting"]["solver"], defaultdict(list)
        for row in output.rows("variety.csv", score=SCORE, solver=solver):
            if bool(row["alternative"]) == (way == "alternatives"):
                tries[row["split"], row["cue"]].append(frozenset(imagined(row)))
        assert len(tries) == 2 * 3 and (way != "seeds" or {len(s) for s in tries.values()} == {20})
        counts = defaultdict(list)
        for (split, cue), scenes in tries.items():
            first, other = ([i for i in h if cue in i] for h in (halves[split][0].values(), halves[split][1]))
            assert min(len(first), len(other)) >= 20
            confirmed = {scene for scene in scenes if any(scene <= image for image in other)}
            novel = [scene for scene in confirmed if not any(scene <= image for image in first)]
            counts[cue].append((len(confirmed), len(set().union(*confirmed)), len(novel)))
        for at, name in enumerate(("confirmed", "labels", "novel")):
            figure = total["variety"][way][name]
            assert figure["mean"] == pytest.approx(fmean(c[at] for each in counts.values() for c in each))
            assert figure["interval"][0] <= figure["mean"] <= figure["interval"][1]
            rows = output.rows("cues.csv", score=SCORE, solver=solver)
            given = {row["cue"]: float(row[f"{way}_{name}"]) for row in rows if row["variety_runs"] != "0"}
            assert given == {cue: fmean(c[at] for c in each) for cue, each in counts.items()}
    assert any(total["variety"][way]["confirmed"]["mean"] > 1 for total in output.score(SCORE)["totals"])


def test_imagine_repeats_a_row_of_variety(output):
    row = output.rows("variety.csv", score=SCORE, split="2", solver="top-n", alternative="3")[0]
    flags = "--corpus", output.folder / "held-out-random-2.jsonl.gz", "--solver", "top-n", "--json"
    _, printed, _ = command("imagine", row["cue"], *flags, "--seed", row["seed"], "--alternatives", 20)
    assert json.loads(printed.splitlines()[2])["imagined"] == imagined(row)


@dataclass(frozen=True)
class Warm:
    """The first labels of the pool, or any when it is warm."""

    temperature: float = parameter(0.0, "above 0, it draws")

    def search(self, neighbourhood, size, rng, stride):
        pool = rng.permutation(neighbourhood.pool) if self.temperature else neighbourhood.pool
        yield Step(None, pool[: size - neighbourhood.cues])


def test_seeds_are_drawn_at_temperature_1_unless_another_is_chosen(corpus, tmp_path, monkeypatch):
    monkeypatch.setitem(registry._entries(), "warm", type("Entry", (), {"load": lambda: Warm}))
    flags = "--solver", "warm", "--solver", "warm:temperature=0", "--splits", 1, "--variety", 1
    output = evaluate(tmp_path, "--corpus", corpus, *flags)
    drawn = output.rows("variety.csv", alternative="")
    assert Counter(row["parameters"] for row in drawn) == {"temperature=1": 20, "temperature=0": 20}
    assert {row["parameters"] for row in output.rows("variety.csv", alternative="1")} == {"", "temperature=0"}
    with Engine.from_corpus(tmp_path / "held-out-random-1.jsonl.gz") as engine:
        for row in drawn:
            options = {"seed": int(row["seed"]), "temperature": float(row["parameters"][-1])}
            assert list(engine.imagine(row["cue"], solver="warm", **options).imagined) == imagined(row)


def test_a_corpus_with_no_common_cue_says_why_it_has_no_variety(tmp_path):
    corpus = write_corpus(tmp_path / "small.jsonl", label_sets(60))
    output = evaluate(tmp_path / "out", "--corpus", corpus, "--solver", "top-n")
    assert output.score(SCORE)["totals"][0]["variety"] is None
    assert "Variety was not measured" in output.printed and not (output.folder / "variety.csv").exists()
