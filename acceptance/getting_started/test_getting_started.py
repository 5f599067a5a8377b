"""Follows docs/guides/getting-started.md step by step, and compares the output that it shows."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tools import ROOT
from tools.dev_agent import Agent, clean_environment
from tools.programs import program

GUIDE = ROOT / "docs/guides/getting-started.md"
START_NOMAD = "nomad agent -dev\n"
#: What differs from run to run: the release and the home folder.
VARYING = r"\d+\.\d+\.\d+|/\S*(?=/\.local)"


class Terminal:
    """A shell that keeps its variables and its folder from one command to the next."""

    def __init__(self, home, agent, cli_name):
        self.agent, self.cli_name, self.memory = agent, cli_name, home / "shell"
        self.memory.write_text(f"cd '{ROOT}'")
        (tools := home / "bin").mkdir()
        for name in ("nomad", cli_name):
            (tools / name).symlink_to(program(name))
        self.environment = clean_environment(
            HOME=str(home),
            PATH=os.pathsep.join([str(tools), os.path.dirname(sys.executable), os.environ["PATH"]]),
            NOMAD_ADDR=agent.address,
            XDG_DATA_HOME="",
            # pip keeps its own settings, and takes the tested versions.
            XDG_CONFIG_HOME=os.environ.get("XDG_CONFIG_HOME", str(Path.home() / ".config")),
            PIP_CONSTRAINT=str(ROOT / "requirements/runtime.txt"),
        )
        self.folder = ROOT

    def run(self, commands):
        commands = commands.replace("http://127.0.0.1:4646", self.agent.address)
        commands = re.sub("(?m)^terraform ", f"{self.cli_name} ", commands)
        save = f"""{{ export -p; echo "cd '$PWD'"; }} > '{self.memory}'; echo; pwd"""
        done = subprocess.run(
            ["bash", "-ec", f". '{self.memory}'\n{commands}\n{save}"],
            env=self.environment,
            input="yes\n",
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        output, _, folder = done.stdout.rstrip().rpartition("\n")
        self.folder = Path(folder)
        return re.sub(r"\x1b\[[0-9;]*m", "", output).replace("OpenTofu", "Terraform")


def plain(text):
    """Drop what varies, blank lines, and the spaces that align columns."""
    lines = (" ".join(line.split()) for line in re.sub(VARYING, "?", text).splitlines())
    return "".join(f"{line}\n" for line in lines if line)


def assert_shows(output, excerpt):
    rest = "\n" + plain(output)
    for part in filter(None, re.split(r"(?m)^\.\.\.\n", plain(excerpt))):
        assert f"\n{part}" in rest, f"The guide shows:\n{part}\nThe command printed:\n{output}"
        rest = "\n" + rest.partition(f"\n{part}")[2]


@pytest.mark.slow
@pytest.mark.both_clis
def test_the_guide(tmp_path, cli_name):
    steps = re.findall(r"(?s)(.*?)```(\w+)\n(.*?)```", GUIDE.read_text())
    assert steps[0][2] == START_NOMAD
    # In its place: the same command with settings that keep it on free loopback ports.
    with Agent(acl=False) as agent:
        terminal, output, counts = Terminal(tmp_path, agent, cli_name), "", []
        for prose, language, text in steps[1:]:
            for name, old, new in re.findall("In `(.*?)`, change `(.*?)` to `(.*?)`", prose):
                file = terminal.folder / name
                file.write_text(file.read_text().replace(old, new))
            if language == "shell":
                output = terminal.run(text)
                if job := agent.find("/v1/job/hello"):
                    counts.append(0 if job["Stop"] else job["TaskGroups"][0]["Count"])
            elif language == "text":
                assert_shows(output, text)
            else:
                (name,) = re.findall("Save it as `(.*?)`", prose)
                (terminal.folder / name).write_text(text)
        assert list(dict.fromkeys(counts)) == [1, 2, 3, 0]
        assert counts[-2:] == [2, 0]
        assert not agent.live_allocations()
