"""Each figure, worked out again from the corpus and the CSV."""

import json
from collections import Counter
from statistics import fmean, stdev

import pytest

from reverie_server import Engine
from tests.support.evaluations import command, evaluate, imagined, label_sets, write_corpus

IMAGES = label_sets()
LABEL_IMAGES = Counter(label for labels in IMAGES.values() for label in labels)
HELD_OUT = [(kind, split) for kind in ("random", "blocks") for split in ("1", "2")]


def holding(row, images):
    return sum({row["cue"], *imagined(row)} <= labels for labels in images)


def share(rows):
    return fmean(int(row["coherent"]) for row in rows)


def test_a_scene_is_coherent_when_an_image_holds_it(output):
    rows = output.rows(score="coherent")
    runs = Counter((row["cue"], row["seed"]) for row in rows)
    assert runs == {(label, seed): 3 for label in LABEL_IMAGES for seed in "789"}
    for row in rows:
        images = holding(row, IMAGES.values())
        assert (int(row["images"]), int(row["coherent"])) == (images, images > 0)
        assert int(row["proven_images"]) <= images
    assert 0.2 < share(rows) < 0.9


def test_totals_are_the_means_of_the_rows(output):
    for total in output.score()["totals"]:
        rows = output.rows(score="coherent", solver=total["setting"]["solver"])
        assert total["coherent"]["share"] == pytest.approx(share(rows))
        for name, counts in {"1": [1], "2-9": range(2, 10), "10+": range(10, 999)}.items():
            group = [row for row in rows if LABEL_IMAGES[row["cue"]] in counts]
            assert total["by_cue_images"][name]["cues"] == len(group) / 3
            assert total["by_cue_images"][name]["share"] == pytest.approx(share(group))
        assert total["by_cue_images"]["1"]["share"] == 1
        cues = output.rows("cues.csv", score="coherent", solver=total["setting"]["solver"])
        points = Counter(row["cue"] for row in rows if row["coherent"] == "1")
        assert Counter({row["cue"]: int(row["coherent_runs"]) for row in cues}) == points
        assert {row["cue"]: int(row["cue_images"]) for row in cues} == LABEL_IMAGES


def test_mcnemars_table_is_the_mean_over_runs(output):
    pair = output.score()["comparisons"][0]
    first, second = (output.rows(score="coherent", solver=pair[side]) for side in ("first", "second"))
    cells = Counter((a["seed"], b["coherent"], a["coherent"]) for a, b in zip(first, second, strict=True))
    for row in 0, 1:
        for column in 0, 1:
            mean = fmean(cells[seed, str(row), str(column)] for seed in "789")
            assert pair["mcnemar"]["table"][row][column] == pytest.approx(mean)
    assert pair["discordant_sd"][0] == pytest.approx(stdev(cells[seed, "0", "1"] for seed in "789"))
    assert pair["difference"] == pytest.approx(share(second) - share(first))
    assert pair["verdict"] == "top-n is better"


def test_disagreements_show_each_solvers_usual_outcome(output):
    cases = output.score()["disagreements"]
    assert cases
    for case in cases:
        held = [
            any({case["cue"], *scene} <= image for image in IMAGES.values()) for *_, scene in case["scenes"]
        ]
        assert held == [usually > 0.5 for _, usually, _ in case["scenes"]]
        assert any(held) and not all(held)


@pytest.mark.parametrize(("kind", "split"), HELD_OUT)
def test_only_the_other_half_confirms_a_held_out_scene(output, kind, split):
    first, other = output.halves(IMAGES, kind, split)
    assert len(set(first.values())) == len(first) == pytest.approx(len(other), rel=0.1)
    rows = output.rows(score=f"held-out-{kind}", split=split)
    known = set().union(*first.values())
    assert {row["cue"] for row in rows} == {cue for cue in known if sum(cue in image for image in other) >= 5}
    for row in rows:
        assert int(row["coherent"]) == (holding(row, other) > 0 and len(imagined(row)) == 4)
        assert int(row["first_half_images"]) == holding(row, first.values())


def test_the_held_out_score_averages_the_splits(output):
    score = output.score("held-out-random")
    for total in score["totals"]:
        rows = output.rows(score=score["name"], solver=total["setting"]["solver"])
        splits = [share(row for row in rows if row["split"] == split) for split in "12"]
        assert total["by_run"] == pytest.approx(splits)
        assert total["coherent"]["share"] == pytest.approx(fmean(splits))
        novel = [row["first_half_images"] == "0" for row in rows if row["coherent"] == "1"]
        assert total["novel"] == pytest.approx(fmean(novel))
    top_n, chance, _ = (total["coherent"]["share"] for total in score["totals"])
    assert score["comparisons"][0]["difference"] == pytest.approx(chance - top_n)


def test_blocks_keep_neighbouring_ids_together(tmp_path):
    images = {str(number): {*"abcd", f"own {number}"} for number in range(1000)}
    corpus = write_corpus(tmp_path / "numbered.jsonl", images)
    flags = "--solver", "top-n", "--held-out", "blocks", "--quick"
    first, _ = evaluate(tmp_path / "out", "--corpus", corpus, *flags).halves(images, "blocks", 1)
    assert list(Counter(int(id) // 10 for id in first).values()) == [10] * 50


def test_the_service_repeats_every_row(output, corpus):
    half = output.folder / "held-out-blocks-2.jsonl.gz"
    for path, wanted in (corpus, {"score": "coherent"}), (half, {"score": "held-out-blocks", "split": "2"}):
        with Engine.from_corpus(path, min_labels=1) as engine:
            for row in output.rows(**wanted):
                parameters = {"threshold": 0.45} if row["parameters"] else {}
                scene = engine.imagine(row["cue"], solver=row["solver"], seed=int(row["seed"]), **parameters)
                assert list(scene.imagined) == imagined(row)
                assert float(row["coherence"]) == pytest.approx(scene.coherence, abs=1e-6)


def test_a_row_has_all_that_imagine_needs(output, corpus):
    row = output.rows(solver="coherencer", threshold_met="0")[0]
    flags = (
        "--solver",
        row["solver"],
        "--param",
        row["parameters"],
        "--size",
        row["size"],
        "--seed",
        row["seed"],
    )
    _, printed, _ = command("imagine", row["cue"], "--corpus", corpus, *flags, "--json")
    assert json.loads(printed)["imagined"] == imagined(row)


def test_more_runs_do_not_pass_for_more_cues(tmp_path):
    images = {"1": "xab", "2": "xad", "3": "xae", "4": "xbc", "5": "ycf", "6": "xcg", "7": "xch"}
    corpus = write_corpus(tmp_path / "tiny.jsonl", images)
    flags = "--corpus", corpus, "--min-labels", 1, "--size", 3, "--solver", "top-n", "--solver", "random"
    score = evaluate(tmp_path / "out", *flags, "--runs", 300, "--held-out", "none").score()
    (pair,), total = score["comparisons"], score["totals"][0]
    assert sum(map(sum, pair["mcnemar"]["table"])) == pytest.approx(10)
    assert pair["pearson"]["n"] == 20
    assert total["coherent"]["interval"][1] - total["coherent"]["interval"][0] > 0.3
    assert pair["difference"] != 0
    assert pair["verdict"] == "no detectable difference"


def test_a_short_scene_is_never_coherent(tmp_path):
    corpus = write_corpus(tmp_path / "short.jsonl", {"1": "abc", "2": "defgh", "3": "z"})
    output = evaluate(tmp_path / "out", "--corpus", corpus, "--min-labels", 1)
    assert {row["cue"] for row in output.rows(coherent="1")} == set("defgh")
    assert {total["short"] for total in output.score()["totals"]} == {4 / 9}
    assert "5 of 5 splits had no cue" in output.printed
    assert "no detectable difference" in output.printed and "no detectable difference" in output.report


def test_paper_1_fails_scenes_below_the_threshold(corpus, tmp_path):
    flags = "--preset", "paper1", "--param", "threshold=0.45", "--sample", 30, "--runs", 2
    output = evaluate(tmp_path, "--corpus", corpus, *flags)
    rows = output.rows(solver="coherencer")
    assert any(row["threshold_met"] == "0" and row["images"] != "0" for row in rows)
    for row in output.rows():
        assert int(row["coherent"]) == (row["images"] != "0" and row["threshold_met"] != "0")
    assert output.score()["totals"][0]["held"] == pytest.approx(fmean(row["images"] != "0" for row in rows))
    assert f"Sampled: 30 of {len(LABEL_IMAGES)} labels" in output.printed
    assert "protocol in: solvers, parameters, runs, sample" in output.report


def test_paper_2_compares_each_solver_at_its_best_threshold(corpus, tmp_path):
    flags = "--preset", "paper2", "--param", "candidates=20", "--sample", 10, "--solver", "top-n"
    score = evaluate(tmp_path, "--corpus", corpus, *flags).score()
    totals = {total["setting"]["name"]: total for total in score["totals"]}
    assert len(totals) == 23
    assert {total["scenes"] for total in totals.values()} == {50}
    for name in score["compared"][0]:
        curve = [t for t in totals.values() if t["setting"]["series"] == totals[name]["setting"]["series"]]
        assert totals[name]["coherent"]["share"] == max(total["coherent"]["share"] for total in curve)


def test_a_sweep_of_the_size_compares_like_with_like(corpus, tmp_path):
    flags = "--solver", "top-n", "--solver", "random", "--sweep", "size=2:6:4", "--held-out", "none"
    output = evaluate(tmp_path, "--corpus", corpus, *flags)
    assert output.score()["compared"] == [[f"top-n at size {n}", f"random at size {n}"] for n in (6, 2)]
    assert share(output.rows(size="2")) == 1 > share(output.rows(size="6"))
    assert {len(imagined(row)) for row in output.rows(size="2")} == {1}


def test_evidence_is_scored_with_padding_too_and_a_sample_is_called_one(tmp_path):
    images = {str(number): {"cow", "cows", "gate", f"own {number}"} for number in range(40)}
    corpus = write_corpus(tmp_path / "cows.jsonl", images)
    flags = (
        "--solver",
        "evidence",
        "--size",
        3,
        "--min-labels",
        1,
        "--splits",
        1,
        "--variety",
        0,
        "--sample",
        2,
    )
    output = evaluate(tmp_path / "out", "--corpus", corpus, *flags)
    names = [total["setting"]["name"] for total in output.score()["totals"]]
    assert names == ["evidence", "evidence with padding"]
    for parameters, is_padded in ("", False), ("allow_padding=true", True):
        rows = output.rows(score="held-out-random", parameters=parameters)
        assert {{"cow", "cows"} <= {row["cue"], *imagined(row)} for row in rows} == {is_padded}
    assert "There are 3 over all splits, and a sample of 2 was asked" in output.report
