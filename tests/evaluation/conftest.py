import signal

import pytest

from tests.support.evaluations import evaluate, label_sets, write_corpus


@pytest.fixture(autouse=True)
def signals_restored():
    """The command line takes SIGTERM over."""
    before = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, before)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus") / "topics.jsonl", label_sets())


@pytest.fixture(scope="session")
def flags(corpus):
    solvers = "--solver", "top-n", "--solver", "random", "--solver", "coherencer:threshold=0.45"
    held_out = "--held-out", "both", "--splits", 2, "--variety", 3
    return "--corpus", corpus, *solvers, "--runs", 3, "--seed", 7, *held_out


@pytest.fixture(scope="session")
def output(flags, tmp_path_factory):
    return evaluate(tmp_path_factory.mktemp("output"), *flags)
