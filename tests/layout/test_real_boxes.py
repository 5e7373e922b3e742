"""Layouts of pictures that the statistics have not met."""

import numpy as np

from benchmarks.layout import missing_overlaps, pictures_of, relation_scores, split
from reverie_graph.corpus import read_corpus
from tests.support.boxed import Placer
from tests.support.corpora import shared_file


def test_layouts_are_like_vrd_s_unseen_pictures():
    seen, unseen = split(pictures_of(read_corpus([shared_file("boxes/vrd.csv")]).graph), 0, 5)
    layout = Placer.of(seen).layout
    scores = relation_scores(layout, unseen)
    assert scores["above %"] >= 78
    assert scores["larger %"] >= 82
    assert scores["inside, F1"] >= 54
    assert np.mean([np.mean(each) for each in missing_overlaps(layout, unseen)]) >= 0.28
