"""Builds a Harbor task in a sandbox, and runs its verifier when the agent has finished."""

import json
import shlex

from atlabel.model.views.nested_values import as_number
from atlabel.workspace.environment import Environment
from atlabel.workspace.harbor.task import HarborScenario
from atlabel.workspace.sandbox.protocol import Sandbox, SandboxError

_OFFLINE = "/tmp/.verifier"
_DOES_NOTHING = "#!/bin/sh\n"
# Most verifiers begin by installing pytest. These programs let them use the host's instead.
_RUNS_PYTEST = """#!/bin/bash
if [ "${0##*/}" != pytest ]; then
  case "${0##*/} $1" in "uvx "* | "uv run") ;; *) exit 0 ;; esac
  while [ $# -gt 0 ] && [ "$1" != pytest ]; do
    case "$1" in -w | --with) shift ;; python | python3) exec "$@" ;; esac
    shift
  done
  shift
fi
arguments=()
while [ $# -gt 0 ]; do
  case "$1" in --ctrf) shift ;; --ctrf=*) ;; *) arguments+=("$1") ;; esac
  shift
done
exec /usr/bin/python3 -m pytest -p no:cacheprovider "${arguments[@]}"
"""
_OFFLINE_PROGRAMS = {
    **dict.fromkeys(("apt-get", "apt", "pip", "pip3"), _DOES_NOTHING),
    **dict.fromkeys(("uv", "uvx", "pytest"), _RUNS_PYTEST),
    "curl": '#!/bin/sh\ncase "$*" in *astral.sh*) ;; *) exec /usr/bin/curl "$@" ;; esac\n',
}
_PREPARATION = """rm -rf /tests /logs/verifier
mkdir -p /logs/verifier ~/.local/bin
touch ~/.local/bin/env
"""


class HarborEnvironment(Environment):
    """A task's workspace. The tests are copied in only after the agent's work has been judged."""

    def __init__(self, scenario: HarborScenario, sandbox: Sandbox) -> None:
        if scenario.problem:
            raise SandboxError(scenario.problem)
        self._task = scenario
        super().__init__(scenario, sandbox)
        for name, value in scenario.variables.items():
            sandbox.shell(shlex.join(["export", f"{name}={value}"]))

    def is_done(self) -> bool:
        """Run `tests/test.sh`, and return whether every reward that it wrote is at least 1."""
        task = self._task
        self.sandbox.put({f"{_OFFLINE}/{name}": text for name, text in _OFFLINE_PROGRAMS.items()})
        script = f'{_PREPARATION}{task.success}\nPATH="{_OFFLINE}:$PATH" bash /tests/test.sh'
        output = self.sandbox.run(script, task.variables | task.verifier_variables).text
        if "No module named pytest" in output:
            raise SandboxError(
                f"The tests of {task.id} need pytest: apt-get install python3-pytest"
            )
        written = self.sandbox.run("cd /logs/verifier; cat reward.json 2>&- || cat reward.txt", {})
        rewards = _rewards(written.text)
        if not rewards:
            last_line = output.strip().rpartition("\n")[2]
            raise SandboxError(f"The tests of {task.id} wrote no reward. {last_line[:200]}".strip())
        return min(rewards) >= 1


def _rewards(text: str) -> list[float]:
    """Read a number, or a JSON object of numbers. Anything else gives no rewards."""
    try:
        value = json.loads(text)
    except ValueError:
        return []
    values = value.values() if isinstance(value, dict) else [value]
    return [number for number in map(as_number, map(str, values)) if number is not None]
