"""Following docs/tutorial.md as a reader does."""

import os
import re
import shlex
import subprocess
from pathlib import Path

BLOCKS = re.findall(
    r"```(\w+)\n(.*?)```", (Path(__file__).parents[2] / "docs/tutorial.md").read_text("utf-8"), re.DOTALL
)


def follow_tutorial(python, address, folder, env):
    """Run its blocks in order. Python blocks continue each other, and print what the text blocks show."""

    def run(*command):
        done = subprocess.run(command, cwd=folder, env=os.environ | env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    program = "".join(text for kind, text in BLOCKS if kind == "python").replace("127.0.0.1:50051", address)
    for kind, text in BLOCKS:
        if kind == "csv":
            (folder / "rooms.csv").write_text(text)
        elif kind == "sh":
            for line in text.splitlines():
                run(Path(python).with_name("reverie"), *shlex.split(line)[1:])
        elif kind == "python" and program:
            assert run(python, "-I", "-c", program) == "".join(
                text for kind, text in BLOCKS if kind == "text"
            )
            program = ""
    assert 'data-label="stove"' in (folder / "kitchen.svg").read_text("utf-8")
