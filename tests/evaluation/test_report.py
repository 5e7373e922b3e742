"""The report as people read it: on paper, in the dark and on a phone."""

import base64
import re

import pytest
from playwright.sync_api import sync_playwright

from reverie_server.evaluation.results import verdict
from reverie_server.evaluation.statistics import mcnemar
from reverie_server.evaluation.summary import NO_DIFFERENCE, Comparison
from tests.support.evaluations import evaluate
from tests.support.tools import program

A4_TEXT_WIDTH = 657  # in pixels, between the margins


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive these tests
def page(output):
    chromium = program("chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"]).new_page()
        page.set_content(output.report)
        yield page


def count(page, selector, condition):
    return page.eval_on_selector_all(selector, f"all => all.filter(it => {condition}).length")


def plots_of(report):
    return [base64.b64decode(svg).decode() for svg in re.findall(r'svg\+xml;base64,([^"]+)', report)]


def test_on_paper_nothing_is_hidden_cut_off_or_split(page):
    page.emulate_media(media="print", color_scheme="dark")
    page.set_viewport_size({"width": A4_TEXT_WIDTH, "height": 1000})
    assert count(page, "table, img", "it.checkVisibility()") == page.locator("table, img").count() > 20
    assert not count(page, "td, th", f"it.getBoundingClientRect().right > {A4_TEXT_WIDTH + 1}")
    small = "it.querySelector('table').rows.length < 12"
    assert not count(page, ".scroll", f"{small} && getComputedStyle(it).breakInside != 'avoid'")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_in_the_dark_the_page_is_dark_and_the_plots_are_light(page):
    page.emulate_media(media="screen", color_scheme="dark")
    style = [
        page.evaluate(f"getComputedStyle(document.body).{name}") for name in ("color", "backgroundColor")
    ]
    ink, paper = ([int(part) for part in re.findall(r"\d+", colour)] for colour in style)
    assert max(paper) < 50 and min(ink) > 200
    assert not count(page, "img", "!getComputedStyle(it).filter.includes('invert')")


def test_on_a_phone_the_page_does_not_scroll_sideways(page):
    page.emulate_media(media="screen", color_scheme="light")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_plots_and_tables_give_a_score_one_name(output):
    plots = plots_of(output.report)
    for name in "Coherent %", "Confirmed %", "Recognised %":
        assert f"<th>{name}</th>" in output.report and any(name in plot for plot in plots)
    assert any("Confirmed %" in plot and "Recognised %" in plot for plot in plots)
    for words in "Telling %", "Own scene %", "From alternatives", "The rule for a verdict":
        assert words in output.report


@pytest.mark.parametrize(
    ("differing_cues", "reason"), [(8, "McNemar's test is not significant"), (5, "only 5 cues differed")]
)
def test_a_verdict_that_its_interval_seems_to_deny_gives_its_reason(differing_cues, reason):
    test = mcnemar([[10, 1], [7, 182]])
    pair = Comparison("a", "b", 0.03, (0.002, 0.058), differing_cues, NO_DIFFERENCE, test, None, None)
    assert verdict(pair) == f"{NO_DIFFERENCE}: {reason}"


@pytest.mark.parametrize(
    ("values", "is_log"), [("0.001,0.01,0.1,1", True), ("0,0.001,0.01,1", True), ("0:1:0.025", False)]
)
def test_a_sweep_over_decades_has_a_log_axis(corpus, tmp_path, values, is_log):
    flags = "--solver", "coherencer", "--sample", 5, "--held-out", "none", "--sweep", f"threshold={values}"
    (plot,) = plots_of(evaluate(tmp_path, "--corpus", corpus, *flags).report)
    assert ("threshold (log scale)" in plot) == is_log
