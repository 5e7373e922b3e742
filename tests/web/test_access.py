"""Who is answered: Host, Origin, token and headers. Every request goes to a server of the test's own."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect
from werkzeug import Request
from werkzeug.exceptions import Forbidden

from reverie_graph.memory import MemorySource
from reverie_server.engine import Engine
from reverie_server.graphs.catalogue import Catalogue
from reverie_server.runtime.call import SlowLane
from reverie_server.transport.web import WebServer
from reverie_server.transport.web.gate import Gate
from rigs.private_neo4j import free_port
from rigs.servers import eventually
from tests.support.corpora import graph_of
from tests.support.explorer import Explorer

TOKEN = "a=token, with: 'marks'=="
ALWAYS = ["localhost", "LOCALHOST:9", "127.0.0.1:18080", "[::1]:8080"]
ON_A_NETWORK = ["server:8080", "reverie_server_1", "192.0.2.7:8080", "[2001:db8::1]"]
NEVER = [
    *("rebound.example", "localhost.example:8080", "127.0.0.1.example", "server.", "", "[::1", ":80"),
    *("rebound.example@localhost", "localhost/rebound.example"),
]


@pytest.fixture(scope="module")
def engine():
    return Engine.from_label_sets([["a", "b", "c", "d", "e"]])


@contextmanager
def web(engine, token="", address=""):
    server = WebServer(engine.service, SlowLane(1, 8), "127.0.0.1", free_port(), token, address)
    server.start()
    try:
        yield server
    finally:
        server.stop()


@pytest.fixture(scope="module")
def url(engine):
    with web(engine) as server:
        yield server.url


def statuses(url, **options):
    """Return the statuses of the page, a script, the metrics and a call."""
    found = {requests.get(url + path, **options).status_code for path in ("", "main.js", "metrics")}
    return found | {requests.post(f"{url}api/ListGraphs", json={}, **options).status_code}


def admits(gate, host):
    try:
        gate.check(Request({"HTTP_HOST": host}))
    except Forbidden:
        return False
    return True


def test_on_loopback_only_loopback_names_are_answered(url):
    for host in ALWAYS + ON_A_NETWORK + NEVER:
        assert statuses(url, headers={"Host": host}) == {200 if host in ALWAYS else 403}, host


def test_on_a_network_addresses_and_dotless_names_are_answered_too():
    gate = Gate("0.0.0.0", "")
    assert [host for host in ALWAYS + ON_A_NETWORK + NEVER if admits(gate, host)] == ALWAYS + ON_A_NETWORK


def test_other_names_can_be_listed(monkeypatch):
    monkeypatch.setenv("REVERIE_WEB_HOSTS", "Lab.example, proxy.example:8443")
    gate = Gate("bound.example", "")
    assert all(admits(gate, host) for host in ("lab.example:8080", "proxy.example", "bound.example"))
    assert not any(admits(gate, host) for host in ("sub.lab.example", "example.org"))


def test_only_the_pages_own_origin_may_call(url):
    assert statuses(url, headers={"Origin": url.rstrip("/")}) == {200}
    for origin in ("http://other.example", "null", "http://127.0.0.1:1", f"{url.rstrip('/')}.example"):
        assert statuses(url, headers={"Origin": origin}) == {403}


def test_a_form_or_a_link_cannot_make_a_call(url):
    assert (
        requests.post(f"{url}api/ListGraphs", "{}", headers={"Content-Type": "text/plain"}).status_code == 415
    )
    assert requests.get(f"{url}api/ListGraphs").status_code == 405


@pytest.mark.parametrize("path", ["", "main.js", "metrics", "absent", "api/ListGraphs"])
def test_every_reply_has_the_policy(url, path):
    headers = requests.get(url + path).headers
    policy = dict(rule.split(" ", 1) for rule in headers["Content-Security-Policy"].split("; "))
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy["script-src"] == policy["connect-src"] == "'self'"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "Access-Control-Allow-Origin" not in headers


def test_only_the_pages_files_are_served(url):
    for path in ("gate.py", "..%2fgate.py", "%2e%2e/gate.py", "static/main.js"):
        assert requests.get(url + path).status_code == 404


def test_a_token_guards_everything(engine):
    with web(engine, TOKEN) as server:
        assert statuses(server.url) == {401}
        assert statuses(server.url, auth=("anyone", TOKEN)) == {200}
        assert statuses(server.url, headers={"Authorization": f"Bearer {TOKEN}"}) == {200}
        assert statuses(server.url, auth=(TOKEN, "")) == {401}
        for wrong in (
            "Bearer",
            f"Bearer {TOKEN}x",
            "Bearer é",
            "Basic !",
            "Basic é",
            f"Digest password={TOKEN}",
        ):
            assert statuses(server.url, headers={"Authorization": wrong}) == {401}


def test_a_browser_gives_the_token_as_a_password_and_is_shown_the_grpc_address(engine, browser):
    with web(engine, TOKEN, "127.0.0.1:4321") as server:
        page = browser.new_page(http_credentials={"username": "", "password": TOKEN})
        page.goto(f"{server.url}#cue=a")
        expect(page.locator("#python")).to_contain_text('Client("127.0.0.1:4321")')
        page.close()


def test_a_wildcard_is_not_shown_as_an_address_to_call(engine):
    with web(engine, address="0.0.0.0:50051") as server:
        assert requests.get(f"{server.url}settings.json").json() == {"address": ""}


def test_a_server_without_graphs_says_how_to_load_one(window):
    with web(Engine(Catalogue(MemorySource({})))) as server:
        page = window.new_page()
        page.goto(server.url)
        expect(page.get_by_role("alert")).to_contain_text("reverie load")
        page.close()


def test_the_bare_address_opens_the_demo_and_the_page_says_when_cypher_lags(window, store, name, site):
    """`site` has published graphs whose names come first."""
    store.publish(name, graph_of([["a", "b", "c"]]), source="demo")
    engine = Engine(Catalogue(store))  # which has no default graph, and never consolidates
    engine.observe(["a", "b"], graph=name)
    with web(engine) as server, window.new_page() as page:
        explorer = Explorer(page, server.url)
        explorer.open()
        sources = {graph.name: graph.source for graph in engine.graphs()}
        assert sources[explorer.state()["graph"][0]] == "demo"
        explorer.open(graph=name, cue="a")
        expect(explorer("#cypher-lag")).to_contain_text("leave out the latest 1 change")


def test_stopping_lets_a_call_finish_and_frees_the_port(engine, monkeypatch):
    entered, list_graphs = threading.Event(), engine.service.ListGraphs

    def is_refusing():
        with socket.socket() as caller:
            return caller.connect_ex(("127.0.0.1", urlsplit(server.url).port)) != 0

    def slowly(*arguments):
        entered.set()
        eventually(is_refusing)
        return list_graphs(*arguments)

    monkeypatch.setattr(engine.service, "ListGraphs", slowly)
    with ThreadPoolExecutor() as pool, web(engine) as server:
        reply = pool.submit(requests.post, f"{server.url}api/ListGraphs", json={})
        assert entered.wait(30)
    assert reply.result().json()["graphs"][0]["name"] == "corpus"
    socket.create_server(("127.0.0.1", urlsplit(server.url).port)).close()
