import numpy as np
import pytest
from scipy import stats

from reverie_server.evaluation.statistics import adjusted_wald, mcnemar, mean_interval, pearson


def test_paper_1s_table_gives_its_chi_squared_and_expected_counts():
    test = mcnemar([[2099, 1166], [1035, 4072]])
    assert round(test.chi2, 2) == 7.80
    assert test.p == pytest.approx(0.0052, abs=1e-4)
    assert np.round(test.expected, 1).tolist() == [[1222.2, 2042.8], [1911.8, 3195.2]]


def test_paper_2s_counts_give_367_where_it_prints_363():
    test = pearson(7533.6, 6639.8, 8372)
    assert (round(test.chi2, 1), test.n) == (367.1, 16744)


def test_few_discordant_cues_get_an_exact_p():
    test = mcnemar([[10, 5], [0, 85]])
    assert (test.chi2, test.exact) == (5, True)
    assert test.p == pytest.approx(2 * 0.5**5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("successes", [0, 40, 100])
def test_solvers_that_always_agree_do_not_differ(successes):
    for test in mcnemar([[100 - successes, 0], [0, successes]]), pearson(successes, successes, 100):
        assert (test.chi2, test.p) == (0, 1)


def test_adjusted_wald_adds_about_two_successes_and_two_failures():
    z = stats.norm.ppf(0.975)
    middle = (45 + z**2 / 2) / (50 + z**2)
    half = z * (middle * (1 - middle) / (50 + z**2)) ** 0.5
    assert adjusted_wald(0.9, 50) == pytest.approx((middle - half, middle + half))
    assert adjusted_wald(1, 50)[0] < 0.95 < adjusted_wald(1, 50)[1] <= 1


def test_with_unequal_weights_the_paired_interval_is_robust():
    differences, weights = np.array([1, 0, 0, -1, 0.5, 1, 0, 1]), np.array([1.0, 2, 3, 1, 2, 5, 4, 1])
    # From statsmodels: weighted least squares on a constant, with HC1 errors and Student's t.
    assert mean_interval(differences, weights, (-1, 1)) == pytest.approx((-0.174439, 0.911281), abs=1e-6)


def test_with_equal_weights_the_paired_interval_is_students():
    differences = np.random.default_rng(0).integers(-1, 2, 40).astype(float)
    expected = stats.ttest_1samp(differences, 0).confidence_interval()
    assert mean_interval(differences, np.full(40, 3.0), (-1, 1)) == pytest.approx(tuple(expected))
    assert mean_interval(differences[:1], np.ones(1), (-1, 1)) is None
