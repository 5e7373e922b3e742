"""What a running server exposes."""

import os
import shutil
from urllib.parse import urlsplit

import psutil
import pytest
from neo4j import GraphDatabase
from neo4j.exceptions import ClientError
from playwright.sync_api import expect, sync_playwright

from reverie_graph.local_neo4j import HomeInUse
from rigs.private_neo4j import private_neo4j


def query(server, text, **parameters):
    settings = server.settings
    with GraphDatabase.driver(settings.uri, auth=(settings.username, settings.password)) as driver:
        return driver.execute_query(text, parameters, database_=settings.database).records


def test_it_listens_on_two_loopback_ports_and_nothing_else(neo4j):
    sockets = psutil.Process(neo4j.java_pid).net_connections()
    assert {each.laddr.ip.removeprefix("::ffff:") for each in sockets} == {"127.0.0.1"}
    assert {each.laddr.port for each in sockets} == {neo4j.bolt_port, neo4j.browser_port}


def test_usage_reports_are_off(neo4j):
    settings = dict(map(tuple, query(neo4j, "SHOW SETTINGS YIELD name, value")))
    assert settings["dbms.usage_report.enabled"] == "false"
    assert settings["client.allow_telemetry"] == "false"
    assert settings["server.bolt.telemetry.enabled"] == "false"


def test_the_password_is_in_one_private_file_only(neo4j):
    password = neo4j.settings.password
    assert len(password) == 32
    if os.name == "posix":
        assert neo4j.password_file.stat().st_mode & 0o777 == 0o600
        assert neo4j.password_file.parent.stat().st_mode & 0o777 == 0o700

    files = [path for path in neo4j.home.glob("neo4j/*/*") if path.is_file()]
    assert neo4j.log_file in files
    assert not [path for path in files if password.encode() in path.read_bytes()]
    java = psutil.Process(neo4j.java_pid)
    for process in (java, java.parent()):
        assert password not in " ".join(process.cmdline())
    assert password not in neo4j.browser_url + repr(neo4j.settings)


def test_a_query_cannot_read_files(neo4j):
    with pytest.raises(ClientError, match="allow_csv_import_from_file_urls"):
        query(neo4j, "LOAD CSV FROM 'file:///conf/neo4j.conf' AS row RETURN row")


def test_a_second_server_on_the_home_is_refused_and_leaves_the_first_alone(neo4j):
    second = private_neo4j(neo4j.home)
    with pytest.raises(HomeInUse, match="REVERIE_HOME"):
        second.start()
    second.stop()
    assert query(neo4j, "RETURN 1")[0][0] == 1


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_browser_logs_in_and_runs_a_query_without_outside_hosts(neo4j, tmp_path):
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
        )
        context = chromium.new_context()
        context.route(lambda url: urlsplit(url).hostname != "127.0.0.1", refuse)
        page = context.new_page()
        page.set_default_timeout(90_000)
        sockets = []
        page.on("websocket", lambda socket: sockets.append(socket.url))

        page.goto(neo4j.browser_url)
        page.get_by_test_id("password").fill(neo4j.settings.password)
        page.get_by_test_id("connect").click()
        expect(page.get_by_text("You are connected as user").first).to_be_visible(timeout=90_000)

        page.locator("#monaco-main-editor").click()
        page.keyboard.insert_text("RETURN 6 * 7 AS answer")
        page.get_by_test_id("editor-Run").first.click()
        expect(page.get_by_text("42", exact=True).first).to_be_visible(timeout=90_000)
        page.screenshot(path=tmp_path / "browser.png")

    assert outside == []
    assert {urlsplit(url).netloc for url in sockets} == {f"127.0.0.1:{neo4j.bolt_port}"}
