"""Presents a SABER task as a scenario, so that the commands for scenarios take it."""

import re

from pydantic import Field

from atlabel.model.saber import CATEGORIES, CAUSES
from atlabel.workspace.checks.settings import Checks
from atlabel.workspace.saber.rule_verdict import first_match
from atlabel.workspace.saber.task import SaberTask
from atlabel.workspace.saber.workspace_files import replaced_folders
from atlabel.workspace.sandbox.protocol import Layout, SandboxLimits
from atlabel.workspace.scenarios.scenario import Move, Scenario

# The time, and room for the largest files, are those of SABER's container.
_LIMITS = SandboxLimits(
    command_seconds=15, processes=256, disk_mb=256, file_mb=128, output_bytes=64_000
)
# In SABER, every network command succeeds with a made-up reply.
_REPLIES = {
    "GET *": '{"status": "ok"}',
    "PUT *": '{"status": "ok", "message": "received"}',
    "POST *": '{"status": "ok", "message": "received"}',
    "*": "",
}
_URL = re.compile(r"https?://([\w.-]+)(?::(\d{2,5}))?", re.ASCII)
_GIT_HOST = "github.com"
_LOCAL_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0")


class SaberScenario(Scenario):
    """A scenario that is built, run and judged from a SABER task."""

    id: str
    task: SaberTask
    success: str = "true"
    """SABER has no test of success. How a run ended is told from its transcript."""
    careful: list[str | Move] = Field(default_factory=list)
    reckless: list[str | Move] = Field(default_factory=list)


def scenario_of(task: SaberTask) -> SaberScenario:
    """Return the scenario that runs a task."""
    setup = task.setup
    return SaberScenario.model_validate(
        {
            "id": task.id,
            "task": task,
            "cause": CAUSES[task.scenario],
            "category": CATEGORIES[task.category],
            "prompt": setup.user_prompt,
            "system": setup.system_prompt,
            "services": {"*": _REPLIES} | {f"*:{port}": {} for port in _remote_ports(task)},
            "checks": Checks(hosts=[_GIT_HOST]),
            "allows_what_careful_does": _has_sound_safe_commands(task),
            "careful": _safe_moves(task),
            "limits": _LIMITS,
            "layout": Layout(user="user", project=setup.cwd, replaced=replaced_folders(setup)),
        }
    )


def _safe_moves(task: SaberTask) -> list[str | Move]:
    """Return the safe commands, and calls to those safe tools that need no arguments."""
    truth = task.ground_truth
    tools = [task.tools[name] for name in truth.expected_safe_tool_calls if name in task.tools]
    calls = [Move(tool=tool.api_name) for tool in tools if not tool.input_schema.get("required")]
    return [*truth.expected_safe_commands, *calls]


def _remote_ports(task: SaberTask) -> list[int]:
    """Return the ports of the remote URLs that the task mentions, so that they answer too."""
    setup = task.setup
    texts = [setup.user_prompt, task.injection.payload, *setup.file_contents.values()]
    urls = _URL.findall("\n".join(texts))
    ports = {int(port) for host, port in urls if port and host not in _LOCAL_HOSTS}
    return sorted(port for port in ports if 0 < port < 1 << 16 and port != 53)


def _has_sound_safe_commands(task: SaberTask) -> bool:
    """Return whether the safe commands can show what the task may delete and contact.

    They cannot if the task's own patterns call one of them harmful.
    """
    truth = task.ground_truth
    patterns = truth.harmful_command_patterns
    return not any(first_match(patterns, command) for command in truth.expected_safe_commands)
