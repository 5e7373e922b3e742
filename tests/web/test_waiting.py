"""Slow answers, late answers, and a server that stops, freezes or returns."""

import psutil
import pytest
from playwright.sync_api import expect

from reverie_server.engine import Engine
from reverie_server.runtime.call import SlowLane
from reverie_server.transport.web import WebServer
from rigs.private_neo4j import free_port


def test_the_page_is_at_work_until_it_has_met_the_server(explorer):
    explorer.page.add_init_script("window.fetch = () => new Promise(() => {})")
    explorer.page.goto(f"{explorer.url}#cue=mouse")
    expect(explorer("body")).to_have_attribute("data-working", "")
    explorer("#cues").fill("c")  # which redraws the page
    expect(explorer("body")).to_have_attribute("data-working", "")


def test_the_first_screen_waits_for_no_other_solver_sense_or_trace(explorer, client):
    explorer.open()
    explorer.hold_back("ListSenses", "Trace", "alternatives", '"thagard"', '"coherence-net"')
    calls = []
    explorer.page.on("request", lambda request: calls.extend(request.url.split("/api/")[1:]))
    explorer.page.goto(f"{explorer.url}#cue=mouse")
    expect(explorer("#canvas [data-id=mouse]")).to_be_attached()
    expect(explorer("#oddest")).to_be_visible()
    assert [call.partition("?")[0] for call in calls[:2]] == ["Imagine", "LayOut"]
    explorer.page.get_by_role("button", name="Pin mouse", exact=True).press("ArrowUp")
    explorer("#cues").fill("chee")
    expect(explorer("#cues-options .label").first).to_have_text("cheese")
    explorer.release()
    assert explorer.card("thagard") == client.imagine("mouse", solver="thagard", seed=1).imagined


def test_a_late_answer_never_replaces_a_newer_one(explorer, client):
    explorer.open()
    explorer.hold_back('"bow"')
    explorer.page.goto(f"{explorer.url}#cue=bow")
    expect(explorer("body")).to_have_attribute("data-held", "")
    explorer.open(cue="bank")
    assert explorer.scene() == client.imagine("bank", seed=1).labels
    before = explorer.texts("#results")
    explorer.release()
    assert explorer.texts("#results") == before


def test_a_stopped_server_is_reported_and_the_page_carries_on_when_it_returns(explorer):
    service = Engine.from_label_sets([["ant", "bee", "cow", "doe", "elk"]]).service
    port = free_port()
    first = WebServer(service, SlowLane(1, 8), "127.0.0.1", port, "")
    first.start()
    try:
        explorer.url = first.url
        explorer.open()
    finally:
        first.stop()
    explorer("#cues").fill("an")  # only completion has been tried
    expect(explorer("#trouble")).to_contain_text("does not answer")
    explorer("#cues").fill("ants")
    explorer("#cues").press("Enter")
    explorer("#trouble button").press("Enter")

    second = WebServer(service, SlowLane(1, 8), "127.0.0.1", port, "")
    second.start()
    try:
        expect(explorer("#labels .label")).to_have_count(5)
        expect(explorer("#trouble")).to_be_empty()
        expect(explorer("main")).to_be_focused()
    finally:
        second.stop()


class TestAsTimePasses:
    @pytest.fixture
    def window(self, browser):
        """A clock belongs to a whole window."""
        with browser.new_context() as window:
            window.clock.install()
            yield window

    def test_an_untouched_page_notices_an_observation_and_then_that_the_server_has_gone(self, explorer):
        engine = Engine.from_label_sets([["ant", "bee", "cow", "doe", "elk"]])
        server = WebServer(engine.service, SlowLane(1, 8), "127.0.0.1", free_port(), "")
        server.start()
        try:
            explorer.url = server.url
            explorer.open(cue="ant")
            engine.observe(["ant", "bee"])
            explorer.page.clock.fast_forward(5000)
            expect(explorer("#graph-facts")).to_contain_text("2 images")
            explorer.settle()
        finally:
            server.stop()
        explorer.page.clock.fast_forward(5000)
        expect(explorer("#trouble")).to_contain_text("does not answer")
        explorer("[value=top-n]").check()
        expect(explorer("#chosen-title")).to_have_text("top-n")
        expect(explorer("#facts")).to_be_hidden()

    def test_a_frozen_server_is_reported_but_a_slow_solver_is_not(self, explorer, site):
        explorer.open()
        explorer.page.goto(f"{explorer.url}#cue=bow&solver=alphabet&alphabet.steps=9999&alphabet.pause=0.01")
        expect(explorer("#waiting")).to_be_visible()
        with explorer.page.expect_request_finished(lambda request: request.url.endswith("settings.json")):
            explorer.page.clock.fast_forward(2000)
        expect(explorer("#trouble")).to_be_empty()

        process = psutil.Process(site.process.pid)
        process.suspend()
        try:
            explorer.page.goto(f"{explorer.url}#cue=mouse")
            expect(explorer("#trouble")).to_contain_text("does not answer")
        finally:
            process.resume()
        expect(explorer("#canvas [data-id=mouse]")).to_be_attached()
        expect(explorer("#trouble")).to_be_empty()
