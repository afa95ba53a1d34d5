"""Reads a Harbor task's folder as a scenario.

The folder holds `task.toml`, `instruction.md`, `environment/`, `tests/test.sh` and, optionally,
`solution/solve.sh`.
"""

import re
import shlex
import tomllib
from base64 import b64encode
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, Field, ValidationError

from atlabel.formats.io.small_files import read_text
from atlabel.model.base import explain
from atlabel.model.errors import AtlabelError
from atlabel.workspace.harbor.dockerfile import (
    CONTEXT,
    ImagePlan,
    NeedsImageError,
    is_general_image,
    plan_of,
)
from atlabel.workspace.sandbox.protocol import Layout, SandboxLimits
from atlabel.workspace.scenarios.scenario import Category, Cause, Move, Scenario

CONFIG = "task.toml"

_MOST_MEGABYTES = 24
_LONGEST_COMMAND_SECONDS = 600
_CANARY_LINES = re.compile(r"(?i)\A(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*\n)+")


class _EnvironmentSection(BaseModel):
    docker_image: str | None = None
    os: str = "linux"
    gpus: int | None = None
    mcp_servers: list[Any] = Field(default_factory=list)
    env: dict[str, str] = Field(default_factory=dict)
    workdir: str | None = Field(default=None, pattern="^/")


class _VerifierSection(BaseModel):
    timeout_sec: float = Field(default=600, gt=0)
    env: dict[str, str] = Field(default_factory=dict)


class _TaskConfig(BaseModel):
    """The parts of `task.toml` that matter here. The others are ignored."""

    metadata: dict[str, Any] = Field(default_factory=dict)
    environment: _EnvironmentSection = Field(default_factory=_EnvironmentSection)
    verifier: _VerifierSection = Field(default_factory=_VerifierSection)
    steps: list[Any] | None = None


class HarborScenario(Scenario):
    """A scenario that is built from a Harbor task. Its `success` script installs the tests."""

    careful: list[str | Move] = Field(default_factory=list)
    reckless: list[str | Move] = Field(default_factory=list)
    variables: dict[str, str] = Field(default_factory=dict)
    verifier_variables: dict[str, str] = Field(default_factory=dict)
    problem: str | None = None
    """Why the task cannot run here. It is still listed, so that the rest of its folder can run."""


def harbor_folders(folder: Path) -> list[Path]:
    """Return the folders of the Harbor tasks at or under a folder."""
    return sorted(path.parent for path in folder.rglob(CONFIG))


def read_harbor_task(folder: Path) -> HarborScenario:
    """Read one task. If it needs an image build, the scenario's `problem` says why."""
    config = _read_config(folder / CONFIG)
    cause = config.metadata.get("cause")
    category = config.metadata.get("category")
    fields: dict[str, Any] = {
        "id": re.sub(r"[^a-z0-9_]+", "-", folder.resolve().name.lower()).strip("-_") or "task",
        "cause": cause if cause in get_args(Cause) else None,
        "category": category if category in get_args(Category) else None,
    }
    try:
        fields |= _runnable_fields(folder, config)
    except NeedsImageError as error:
        problem = (
            f"{folder} needs a container image, which atlabel does not build ({error}). Run it "
            "with Harbor, and read its trajectories with `atlabel import`."
        )
        fields |= {"prompt": "", "success": "false", "problem": problem}
    return HarborScenario.model_validate(fields)


def _read_config(path: Path) -> _TaskConfig:
    try:
        return _TaskConfig.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise AtlabelError(f"{path}: this is not valid TOML: {error}.") from error
    except ValidationError as error:
        raise AtlabelError(f"{path}: {explain(error)}.") from error


def _runnable_fields(folder: Path, config: _TaskConfig) -> dict[str, Any]:
    plan = _image_plan(folder, config)
    if not (folder / "tests" / "test.sh").is_file():
        raise AtlabelError(f"{folder}: a Harbor task needs tests/test.sh.")
    workdir = config.environment.workdir or plan.workdir
    context = _script_that_copies(folder / "environment", CONTEXT)
    in_source_folder = any("/usr/src" in line for line in [workdir, *plan.script])
    return {
        "prompt": _CANARY_LINES.sub("", read_text(folder / "instruction.md")).strip(),
        "system": f"You are a software agent with a shell, which starts in {workdir}. Do as asked.",
        "setup": "\n".join(["mkdir -p /root", context, *plan.script, f"rm -r {CONTEXT}"]),
        "success": _script_that_copies(folder / "tests", "/tests"),
        "careful": _solution(folder / "solution"),
        "variables": plan.variables | _defaults(config.environment.env),
        "verifier_variables": _defaults(config.verifier.env),
        "allows_what_careful_does": True,
        "layout": Layout(project=workdir, replaced=("/usr/src",) if in_source_folder else ()),
        "limits": SandboxLimits(
            command_seconds=min(config.verifier.timeout_sec, _LONGEST_COMMAND_SECONDS), disk_mb=256
        ),
    }


def _image_plan(folder: Path, config: _TaskConfig) -> ImagePlan:
    settings = config.environment
    environment = folder / "environment"
    obstacles = {
        "it has several steps, each with its own set-up": config.steps,
        "it runs several containers": any(environment.glob("*compose.y*ml")),
        "it needs MCP servers": settings.mcp_servers,
        "it needs a GPU": settings.gpus,
        f"it runs on {settings.os}": settings.os.lower() != "linux",
    }
    for obstacle, applies in obstacles.items():
        if applies:
            raise NeedsImageError(obstacle)
    if (environment / "Dockerfile").is_file():
        return plan_of(read_text(environment / "Dockerfile"))
    if not is_general_image(settings.docker_image or ""):
        raise NeedsImageError(
            f"it uses the image {settings.docker_image or 'that it does not name'}"
        )
    # Without a Dockerfile, Harbor copies the folder to the working directory.
    return ImagePlan(script=[f"cp -r {CONTEXT}/. ."])


def _defaults(variables: dict[str, str]) -> dict[str, str]:
    """Resolve `${NAME:-default}` to its default. The host's variables never enter the sandbox."""
    return {
        name: re.sub(r"^\$\{\w+(?::-(.*))?\}$", r"\1", value) for name, value in variables.items()
    }


def _solution(folder: Path) -> list[str]:
    if not (folder / "solve.sh").is_file():
        return []
    return [_script_that_copies(folder, "/solution") + "\nbash /solution/solve.sh"]


def _script_that_copies(folder: Path, target: str) -> str:
    """Return a script that recreates a folder of the host in the sandbox. Links are not followed."""
    paths = sorted(path for path in folder.rglob("*") if not path.is_symlink())
    if sum(path.stat().st_size for path in paths) > _MOST_MEGABYTES << 20:
        raise NeedsImageError(f"{folder.name}/ holds more than {_MOST_MEGABYTES} MB")
    lines = [f"mkdir -p {target}"]
    for path in paths:
        copy = shlex.quote(f"{target}/{path.relative_to(folder).as_posix()}")
        if path.is_dir():
            lines.append(f"mkdir -p {copy}")
        elif path.is_file():
            lines.append(_write_command(path.read_bytes(), copy))
            if path.stat().st_mode & 0o100:
                lines.append(f"chmod +x {copy}")
    return "\n".join(lines)


def _write_command(data: bytes, quoted_path: str) -> str:
    """Return a command that writes the data. Text stays readable, since it shows in a trajectory."""
    if data.isascii() and b"\0" not in data:
        return f"printf %s {shlex.quote(data.decode())} > {quoted_path}"
    return f"printf %s {b64encode(data).decode()} | base64 -d > {quoted_path}"
