"""Both distributions, built from a copy of the sources and installed in fresh environments."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import urllib.request
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

import reverie
from rigs.private_neo4j import free_port
from rigs.servers import Server
from tests.support.tools import absent
from tests.support.tutorial import follow_tutorial

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).parents[1]
UV = shutil.which("uv", path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
# Left to itself, uv would try to download each Python that it is asked to resolve for.
RESOLVE = UV, "pip", "compile", "--python", sys.executable, "--no-python-downloads"
CLIENT = tomllib.loads((ROOT / "client" / "pyproject.toml").read_text())["project"]
FULL = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
CALL = """
import asyncio, json, sys
from reverie import AsyncClient, Client, NotFound
with Client(sys.argv[1]) as client:
    scene = client.imagine("mouse", graph="demo", solver="coherencer", threshold=0.45, seed=1)
    last = list(client.trace("mouse", graph="demo", solver="coherencer", threshold=0.45, seed=1))[-1]
    assert "<svg" in client.imagine(text="mice", graph="demo", layout=True).layout.to_svg()
    assert client.predict("keyboard", graph="demo")[0].p > 0 and client.surprise("bat", graph="demo").oddest
    assert asyncio.run(AsyncClient(sys.argv[1]).graphs())
    try:
        client.imagine("keybord", graph="demo")
    except NotFound as error:
        print(json.dumps([scene.imagined, last.imagined, error.suggestions[0]]))
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as it stands, as a git repository of its own."""
    if not (UV and (ROOT / ".git").exists()):
        absent("needs uv and a git clone")
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run(*git, "init")
    run(*git, "add", ".")
    run(*git, "commit", "--no-verify", "--no-gpg-sign", "--message", "Sources")
    return copy


@pytest.fixture(scope="module")
def built(repository, tmp_path_factory):
    """The client's sdist, the wheel that is built from it, and the full distribution's wheel."""
    folder = tmp_path_factory.mktemp("dist")
    run(UV, "build", "--python", sys.executable, "--out-dir", folder, repository / "client")
    run(UV, "build", "--python", sys.executable, "--out-dir", folder, repository)
    patterns = {"sdist": "reverie_client-*.tar.gz", "wheel": "reverie_client-*.whl", "full": "reverie-*.whl"}
    return {name: next(folder.glob(pattern)) for name, pattern in patterns.items()}


@pytest.fixture
def python(repository, tmp_path):
    """The interpreter of an empty environment."""
    run(UV, "venv", "--python", sys.executable, tmp_path / "venv")
    return tmp_path / "venv" / "bin" / "python"


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if ".dist-info/" not in name}


def check_client(python, service):
    """Return the installed versions, once the client is seen to be light and to work."""
    listed = json.loads(run(UV, "pip", "list", "--python", python, "--format", "json"))
    versions = {package["name"].replace("_", "-"): package["version"] for package in listed}
    assert versions.keys() - {"typing-extensions"} == {"reverie-client", "grpcio", "protobuf"}  # grpcio's own
    with service.client() as client:
        scene = client.imagine("mouse", graph="demo", solver="coherencer", threshold=0.45, seed=1)
    answers = json.loads(run(python, "-I", "-c", CALL, service.address))
    assert answers == [list(scene.imagined), list(scene.imagined), "keyboard"]
    return versions


def test_the_two_distributions_agree_on_version_and_requirements(built):
    assert {path.name.removesuffix(".tar.gz").split("-")[1] for path in built.values()} == {
        reverie.__version__
    }
    assert set(CLIENT["dependencies"]) <= set(FULL["dependencies"])
    assert CLIENT["requires-python"] == FULL["requires-python"]


def test_no_ijson_is_accepted_that_loses_the_values_before_an_error():
    [ijson] = (each for each in map(Requirement, FULL["dependencies"]) if each.name == "ijson")
    assert "3.3.0" not in ijson.specifier and "3.4.0" in ijson.specifier


def test_the_client_is_two_of_the_full_distributions_packages(built):
    light, full = contents(built["wheel"]), contents(built["full"])
    assert light == {
        name: data for name, data in full.items() if name.startswith(("reverie/", "reverie_protos/"))
    }
    assert {"reverie/py.typed", "reverie_protos/v1/reverie.proto"} <= light.keys()


def test_the_full_wheel_holds_the_whole_page(built):
    page = {
        f"reverie_server/transport/web/static/{file.name}"
        for file in ROOT.glob("server/*/transport/web/static/*")
    }
    assert "reverie_server/transport/web/static/index.html" in page
    assert page <= contents(built["full"]).keys()


def test_pip_installs_the_client_from_its_folder(repository, python, service, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "pip")  # kept apart, so as not to count as installed
    run(
        tmp_path / "pip" / "bin" / "pip",
        "--python",
        python,
        "install",
        "--no-compile",
        "./client",
        cwd=repository,
    )
    check_client(python, service)


def test_the_client_installs_from_a_git_url(repository, python, service):
    run(UV, "pip", "install", "--python", python, f"git+{repository.as_uri()}#subdirectory=client")
    check_client(python, service)


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="the oldest grpcio has no wheel for this Python")
def test_the_client_works_with_the_oldest_releases_that_it_declares(built, python, service):
    oldest = dict(requirement.split(">=") for requirement in CLIENT["dependencies"])
    pins = [f"{name}=={version}" for name, version in oldest.items()]
    run(UV, "pip", "install", "--python", python, built["sdist"], *pins)
    assert oldest.items() <= check_client(python, service).items()


@pytest.mark.long
@pytest.mark.timeout(1200)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_full_distribution_runs_the_tutorial_outside_the_checkout(
    source, built, repository, python, tmp_path
):
    what = built["full"] if source == "wheel" else f"git+{repository.as_uri()}"
    run(UV, "pip", "install", "--python", python, what)
    command, log = python.with_name("reverie"), tmp_path / "up.log"
    outside = {"cwd": tmp_path, "env": os.environ | {"REVERIE_HOME": str(tmp_path / "home")}}
    ports = [f"--{flag}={free_port()}" for flag in ("port", "web-port", "bolt-port", "browser-port")]
    with (
        log.open("w") as errors,
        subprocess.Popen(
            [command, "up", "--json", *ports], stdout=subprocess.PIPE, stderr=errors, **outside
        ) as up,
    ):
        try:
            server = Server(up, log)
            scene = json.loads(run(command, "imagine", "mouse", "--json", **outside))
            with urllib.request.urlopen(f"{server.url}main.js") as script:
                assert script.headers.get_content_type() == "text/javascript"
            follow_tutorial(python, server.address, tmp_path, outside["env"])
        finally:
            up.terminate()
    assert (scene["cues"], len(scene["imagined"]), scene["graph"]) == (["mouse"], 4, "demo")
    assert up.returncode == 0, log.read_text()


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize(
    "platform",
    [
        "x86_64-apple-darwin",
        *(
            pytest.param(name, marks=pytest.mark.long)
            for name in ("aarch64-apple-darwin", "x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "windows")
        ),
    ],
)
def test_every_pin_has_a_wheel(repository, platform, version):
    if (platform, version) == ("x86_64-apple-darwin", "3.14"):
        pytest.skip("no release of numba has a wheel for it")
    target = "--python-platform", platform, "--python-version", version, "--only-binary", ":all:"
    wanted = "--constraint", "constraints.txt", "--extra", "dev", "pyproject.toml"
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"}
    assert "numba==" in run(*RESOLVE, *target, *wanted, cwd=repository, env=env)


def test_the_stub_generator_has_wheels_for_every_python_that_make_may_give_it(repository):
    makefile = (repository / "Makefile").read_text()
    allowed = SpecifierSet("".join(re.findall(r"venv .*--python '(.*)' \.tools/protoc", makefile)))
    [pins] = re.findall(r"pip install .*\.tools/protoc (.*)", makefile)
    versions = list(allowed.filter(["3.11", "3.12", "3.13", "3.14"]))
    assert versions
    for version in versions:
        target = "--python-version", version, "--only-binary", ":all:"
        assert "grpcio-tools==" in run(*RESOLVE, *target, "-", input=pins.replace(" ", "\n"))
