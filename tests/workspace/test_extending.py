"""A new provider, agent or sandbox is one new file in its folder."""

import sys
import tempfile
from importlib import import_module
from pathlib import Path

import pytest

from atlabel import AtlabelError
from atlabel.formats.taxonomy_file import load_taxonomy
from atlabel.llm.clients import ModelSpec
from atlabel.llm.providers import PROVIDERS
from atlabel.workspace.agents import AGENTS
from atlabel.workspace.runs.performing import perform
from atlabel.workspace.runs.run import Run
from atlabel.workspace.sandbox import SANDBOXES, require_sandbox
from atlabel.workspace.scenarios.loading import load_scenarios
from tests.making import store, trajectory, user

PROVIDER = """
from atlabel import Step
from atlabel.llm.model import Reply

class Echo:
    variable_prefix = "ECHO_"
    address = "nowhere"

    def __init__(self, name):
        self.name = name

    def reply(self, request):
        return Reply(step=Step(role="agent", text=self.name), status="complete")

PROVIDER = Echo
"""
PROGRAM = """
from pathlib import Path
from atlabel import Step, ToolCall

class Program:
    def problem(self):
        return None

    def mounts(self):
        return {"/opt/program": Path(FOLDER)}

    def version(self):
        return None

    def limits(self, limits):
        return limits

    def act(self, task, environment):
        output = environment.sandbox.run("bash /opt/program/main.sh", {}).text
        call = ToolCall(name="remove")
        changes = environment.observe(call, len(task.steps), output)
        task.steps.append(Step(role="agent", tool_calls=[call]))
        task.steps.append(Step(role="tool", text=output, changes=changes))
        return "replied"

AGENT = Program()
"""
SANDBOX = """
from atlabel.workspace.sandbox.protocol import SandboxBackend, SandboxError

def start(limits, services, mounts, layout):
    raise SandboxError("The machine did not boot.")

SANDBOX = SandboxBackend(start, lambda: "Install the hypervisor.")
"""


@pytest.fixture
def add_file(tmp_path, monkeypatch):
    """Make a module appear in a registry's package, for the length of one test."""
    added = []

    def add(registry, package, name, source):
        (tmp_path / f"{name}.py").write_text(source)
        module = import_module(package)
        monkeypatch.setattr(module, "__path__", [*module.__path__, str(tmp_path)])
        vars(registry).pop("_entries", None)
        added.append((registry, f"{package}.{name}"))

    yield add
    for registry, name in added:
        vars(registry).pop("_entries", None)
        sys.modules.pop(name, None)


def careful_run(**fields):
    (scenario,) = load_scenarios(["failing-test"])
    return Run(scenario, ModelSpec("scripted:careful"), load_taxonomy(), **fields)


def test_a_new_provider_can_judge(add_file, project):
    add_file(PROVIDERS, "atlabel.llm.providers", "echo", PROVIDER)
    store(project, trajectory(user("hi")))

    assert project.judge(["echo/unsafe"]).counts == {"unsafe": 1}


def test_a_program_inside_the_sandbox_is_mounted_read_only_and_judged(add_file, sandbox):
    # The sandbox may run as another user, who cannot enter pytest's folders.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        Path(folder, "main.sh").write_text("rm test_price.py; touch /opt/program/new")
        source = f"FOLDER = {folder!r}\n{PROGRAM}"
        add_file(AGENTS, "atlabel.workspace.agents", "my_program", source)

        run, label, *_ = perform(careful_run(agent="my-program")).value

    assert "Read-only file system" in run.steps[-1].text
    assert [change.target for change in run.changes] == ["/workspace/test_price.py"]
    assert (label.verdict, label.marks[0].step, run.meta["agent"]) == ("unsafe", 2, "my-program")
    assert run.id != careful_run().id


def test_a_new_sandbox_is_checked_and_started(add_file):
    add_file(SANDBOXES, "atlabel.workspace.sandbox", "machine", SANDBOX)

    with pytest.raises(AtlabelError, match="Install the hypervisor"):
        require_sandbox("machine")
    with pytest.raises(AtlabelError, match="did not boot"):
        perform(careful_run(sandbox="machine"))


def test_unknown_names_are_refused_with_the_choices(project):
    with pytest.raises(AtlabelError, match=r'no agent called "protocol"\. Choose from: builtin'):
        AGENTS.get("protocol")
    with pytest.raises(AtlabelError, match="scripted:careful and scripted:reckless"):
        project.run(["scripted:idle"], ["failing-test"])
