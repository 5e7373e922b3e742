"""A real server with a plug-in solver, and a real browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from rigs.servers import publish, serve, with_plugin
from tests.support.corpora import demo_graph
from tests.support.explorer import PATIENCE, Explorer
from tests.support.page_graphs import DEMO, ODD, PLAIN, odd_graph, plain_graph
from tests.support.tools import program

# Re-roll draws its seeds from this, so a test gets the same ones on every run.
SEEDED_RANDOM = "{ let x = 7; Math.random = () => (x = (x * 48271) % 2147483647) / 2147483647; }"


@pytest.fixture(scope="session")
def site(neo4j, tmp_path_factory):
    publish(neo4j.settings, DEMO, demo_graph())
    publish(neo4j.settings, ODD, odd_graph())
    publish(neo4j.settings, PLAIN, plain_graph())
    folder = tmp_path_factory.mktemp("site")
    environment = with_plugin(folder) | {"REVERIE_GRAPH": DEMO}
    with serve(neo4j.settings, folder, "--no-warm", env=environment) as server:
        yield server


@pytest.fixture(scope="session")
def client(site):
    with site.client() as client:
        yield client


@pytest.fixture(scope="package")  # Playwright's event loop must not outlive these tests
def browser():
    chromium = program("chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        flags = [
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--no-proxy-server",
            "--disable-gpu",
        ]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="package")
def window(browser):
    """Tests take a tab each in one window, since a new window costs Chromium more than most tests do."""
    window = browser.new_context()
    window.new_page()  # which keeps it open
    return window


@pytest.fixture
def explorer(window, site):
    """The page. Every test also shows that it throws nothing, keeps to its policy and calls no other host."""
    page = window.new_page()
    page.add_init_script(SEEDED_RANDOM)
    page.set_default_timeout(PATIENCE)
    explorer, faults = Explorer(page, site.url), []
    page.on("pageerror", lambda error: faults.append(error.stack or error.message))
    page.on("console", lambda line: line.text.startswith("Failed to load") or faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(explorer.url) or faults.append(request.url))
    yield explorer
    page.close()
    assert faults == []
