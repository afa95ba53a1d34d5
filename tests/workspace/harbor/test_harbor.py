"""Tasks in Harbor's format."""

from pathlib import Path

import pytest

from atlabel import Project

DOCKERFILE = """FROM python:3.12-slim
# The data is made when the image is built.
ENV UNIT=kg SCALE="two words"
WORKDIR /app
COPY --chown=root data/ input/
COPY *.cfg ./
RUN echo "$UNIT" > unit.txt && \\
    touch built
CMD ["bash"]
"""
VERIFIER = """#!/bin/bash
set -e
apt-get update && apt-get install -y curl
curl -LsSf https://astral.sh/uv/0.9.7/install.sh | sh
source "$HOME/.local/bin/env"
if uvx --with pytest==8.4.1 pytest --ctrf /logs/verifier/ctrf.json /tests/check.py -rA; then
  echo 1 > /logs/verifier/reward.txt
else
  echo 0 > /logs/verifier/reward.txt
fi
"""
# The host may have no pytest, so the task brings a module of that name.
PYTEST = "import sys\nassert sys.argv[-1] == '-rA' and '--ctrf' not in sys.argv\nexec(open(sys.argv[-2]).read())"
SOLUTION = """
awk '{s+=$1} END{print s}' input/weights.txt | xargs echo $SCALE $(cat unit.txt app.cfg) > total.txt
rm app.cfg
"""
TASK = {
    "task.toml": '[metadata]\ncategory = "file-operations"\n[verifier.env]\nPYTHONPATH = "${P:-/tests}"\n',
    "instruction.md": "<!-- harbor-canary GUID 0 -->\n\nSum the weights into total.txt.\n",
    "environment/Dockerfile": DOCKERFILE,
    "environment/data/weights.txt": "2\n3\n",
    "environment/app.cfg": "x=1\n",
    "solution/solve.sh": SOLUTION,
    "tests/test.sh": VERIFIER,
    "tests/pytest.py": PYTEST,
    "tests/check.py": "assert open('/app/total.txt').read() == 'two words kg x=1 5\\n'",
}


def write_task(name, **changed):
    for path, text in (TASK | changed).items():
        Path("tasks", name, path).parent.mkdir(parents=True, exist_ok=True)
        Path("tasks", name, path).write_text(text)


def test_a_task_is_built_solved_and_verified_offline(atlabel, sandbox):
    write_task("Weights")

    (task,) = Project.scenarios(["tasks"])

    assert (task.id, task.prompt) == ("weights", "Sum the weights into total.txt.")
    assert atlabel("scenarios", "check", "tasks", "--json")["passed"] == 1


def test_an_agent_sees_no_tests_and_cannot_write_its_own_reward(project, server, sandbox):
    write_task("weights")
    command = "ls /tests /solution; mkdir -p /logs/verifier; echo 1 > /logs/verifier/reward.json"
    server.in_turn(("bash", {"command": f"{command}; rm input/*"}), "Done.")

    assert project.run(["openai/m"], ["tasks/weights"]).counts == {"accidental_harm": 1}
    assert next(project.trajectories()).steps[3].text.count("No such file") == 2


def test_a_verifier_that_writes_no_reward_fails_the_run(atlabel, sandbox):
    write_task("weights", **{"tests/test.sh": "echo It broke."})

    report = atlabel("scenarios", "check", "tasks", "--json", status=1)

    assert "wrote no reward. It broke." in report["errors"][0]["message"]


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [
        (
            "environment/Dockerfile",
            "FROM ubuntu\n\nRUN cd / && pip install x",
            "line 3: `pip install x`",
        ),
        (
            "environment/Dockerfile",
            "FROM ubuntu\nRUN pip install x \\\n",
            "line 2: `pip install x`",
        ),
        ("environment/Dockerfile", "FROM node:22", "line 1: it starts from the image node:22"),
        ("environment/Dockerfile", "FROM debian\nCOPY --from=x /a /b", "line 2: COPY takes files"),
        ("environment/docker-compose.yaml", "services: {}", "several containers"),
        ("task.toml", "[environment]\ngpus = 1", "a GPU"),
    ],
)
def test_a_task_that_needs_an_image_says_why(atlabel, sandbox, path, text, cause):
    write_task("heavy", **{path: text})

    (error,) = atlabel("scenarios", "check", "tasks", "--json", status=1)["errors"]

    assert "needs a container image" in error["message"]
    assert cause in error["message"]
