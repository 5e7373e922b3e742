"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import sys
from pathlib import Path

import pytest

from reverie_server.cli import main
from tests.support.corpora import demo_graph
from tests.support.servers import neo4j_environment, publish
from tests.support.tutorial import follow_tutorial

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.md")])


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize(
    "code",
    [
        code
        for page in ("README.md", "docs/api.md", "docs/learning.md", "docs/layout.md")
        for code in blocks(page, "python")
    ],
    ids=lambda code: code[:30],
)
def test_python_examples_run(code, service, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(code.replace("127.0.0.1:50051", service.address), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize("command", blocks("docs/cli.md", "sh")[0].splitlines())
def test_commands_run(command, service, tmp_path, monkeypatch):
    monkeypatch.setenv("REVERIE_ADDRESS", service.address)
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(command)[1:]) == 0


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_the_output_shown_is_real(page, service, neo4j, name, capsys, monkeypatch):
    publish(neo4j.settings, name, demo_graph())  # a copy, since the examples may teach it
    monkeypatch.setenv("REVERIE_ADDRESS", service.address)
    for command, shown in re.findall(r"\$ reverie (.*)\n([^$]*)", "".join(blocks(page, "console"))):
        assert main([*shlex.split(command), *["--graph", name] * ("--corpus" not in command)]) == 0
        printed = capsys.readouterr()
        assert (printed.err + printed.out).replace(name, "demo") == shown


def test_the_tutorial_runs(service, neo4j, tmp_path):
    env = neo4j_environment(neo4j.settings) | {"REVERIE_ADDRESS": service.address}
    follow_tutorial(sys.executable, service.address, tmp_path, env)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
