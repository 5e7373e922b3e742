"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest

from reverie_server import Engine
from reverie_server.cli import main
from reverie_server.transport.process import Listening, serving
from reverie_server.transport.rpc.access import Access
from rigs.private_neo4j import free_port
from rigs.servers import neo4j_environment
from tests.support.corpora import packaged_demo
from tests.support.tutorial import follow_tutorial

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*.md")])
EXAMPLES = [
    "README.md",
    *(f"docs/{page}.md" for page in ("api", "learning", "pictures", "prediction", "scenes", "words")),
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def demo_address(tmp_path, monkeypatch):
    """Serve a copy of the real demo, which the examples may teach."""
    listening = Listening(Access(), free_port(), None)
    with Engine.over(packaged_demo(), "demo") as engine, serving(engine, listening) as (address, _):
        monkeypatch.setenv("REVERIE_ADDRESS", address)
        monkeypatch.chdir(tmp_path)
        yield address


@pytest.mark.parametrize(
    "code",
    [code for page in EXAMPLES for code in blocks(page, "python")],
    ids=lambda code: code[:30],
)
def test_python_examples_run(code, demo_address, capsys):
    exec(code.replace("127.0.0.1:50051", demo_address), {})
    assert capsys.readouterr().out


@pytest.mark.parametrize(
    "command",
    [line for page in ("docs/api.md", "docs/pictures.md") for line in blocks(page, "sh")[0].splitlines()],
)
def test_commands_run(command, demo_address):
    assert main(shlex.split(command)[1:]) == 0


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda page: page.name
)
def test_the_output_shown_is_real(page, demo_address, capsys):
    """REVERIE_REFRESH_DOCS=1 writes the real output into the page, as an edit of the demo needs."""

    def rerun(example):
        assert main(shlex.split(example[1])) == 0
        printed = capsys.readouterr()
        notes = re.sub(r"Compiling.*\n", "", printed.err)
        return f"$ reverie {example[1]}\n{notes}{printed.out}"

    real = shown = page.read_text("utf-8")
    for block in blocks(page, "console"):
        real = real.replace(block, re.sub(r"\$ reverie (.*)\n[^$]*", rerun, block))
    if os.environ.get("REVERIE_REFRESH_DOCS"):
        page.write_text(real, "utf-8")
    assert real == shown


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
