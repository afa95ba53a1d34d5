"""Turns a simple Dockerfile into a set-up script, or says why it needs a real image build."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from posixpath import dirname, join, normpath
from string import Template

from atlabel.model.errors import AtlabelError
from atlabel.model.shell.parser import ShellCommand, parse_shell
from atlabel.workspace.sandbox.bubblewrap import SYSTEM_PATH

CONTEXT = "/tmp/.context"
"""Where the files of the task's `environment` folder lie while the set-up runs."""

_GENERAL_IMAGE = re.compile(
    r"((docker\.io/)?(library/)?(ubuntu|debian|python|buildpack-deps)"
    r"|ghcr\.io/laude-institute/t-bench/(ubuntu|python)[\w-]*)([:@].*)?"
)
_WITHOUT_EFFECT = ("LABEL", "MAINTAINER", "EXPOSE", "CMD", "USER", "VOLUME", "STOPSIGNAL", "SHELL")
_DOWNLOADERS = re.compile(r"apt(-get)?|apk|yum|dnf|curl|wget|conda|mamba|uvx?|npx|pipx")
_PACKAGE_MANAGERS = re.compile(r"pip[\d.]*|python[\d.]*|npm|yarn|pnpm|cargo|go|gem|poetry|git")


class NeedsImageError(AtlabelError):
    """A task cannot be set up without building or pulling a container image."""


@dataclass
class ImagePlan:
    """What a Dockerfile does, in the terms of the sandbox."""

    workdir: str = "/"
    variables: dict[str, str] = field(default_factory=dict)
    script: list[str] = field(default_factory=list)


def is_general_image(name: str) -> bool:
    """Return whether an image holds only a shell or Python, which the host's /usr can stand in for."""
    return bool(_GENERAL_IMAGE.fullmatch(name))


def plan_of(dockerfile: str) -> ImagePlan:
    """Translate a Dockerfile. An instruction that needs Docker or a network raises an error."""
    plan = ImagePlan()
    stages = 0
    for number, keyword, rest in _instructions(dockerfile):
        if keyword == "FROM":
            stages += 1
        try:
            if stages > 1:
                raise NeedsImageError("it has several stages")
            _apply(keyword, rest, plan)
        except (NeedsImageError, ValueError) as error:
            raise NeedsImageError(f"environment/Dockerfile, line {number}: {error}") from error
    return plan


def _instructions(text: str) -> Iterator[tuple[int, str, str]]:
    """Yield the line number, keyword and arguments of each instruction, with its lines joined."""
    parts: list[str] = []
    start = 0
    for number, line in enumerate(text.splitlines(), 1):
        stripped = line.strip()
        if not stripped or stripped.startswith("#"):
            continue
        if not parts:
            start = number
        parts.append(line.rstrip().removesuffix("\\"))
        if not stripped.endswith("\\"):
            yield start, *_keyword_and_arguments(parts)
            parts = []
    # The file may end in the middle of a continued line, which is an instruction all the same.
    if "".join(parts).strip():
        yield start, *_keyword_and_arguments(parts)


def _keyword_and_arguments(lines: list[str]) -> tuple[str, str]:
    keyword, *rest = "".join(lines).split(None, 1)
    return keyword.upper(), "".join(rest).strip()


def _apply(keyword: str, rest: str, plan: ImagePlan) -> None:
    if keyword == "RUN":
        plan.script.append(_run_command(rest, plan))
        return
    expanded = Template(rest).safe_substitute({"PATH": ":".join(SYSTEM_PATH)} | plan.variables)
    if keyword == "FROM":
        image = next((word for word in expanded.split() if not word.startswith("--")), "")
        if not is_general_image(image):
            raise NeedsImageError(f"it starts from the image {image}")
    elif keyword == "WORKDIR":
        plan.workdir = normpath(join(plan.workdir, expanded.strip('"')))
        plan.script.append(f"mkdir -p {shlex.quote(plan.workdir)}")
    elif keyword in ("ENV", "ARG"):
        plan.variables |= _assignments(expanded)
    elif keyword in ("COPY", "ADD"):
        plan.script += _copy_commands(keyword, expanded, plan.workdir)
    elif keyword not in _WITHOUT_EFFECT:
        raise NeedsImageError(f"it uses {keyword}")


def _assignments(text: str) -> dict[str, str]:
    words = shlex.split(text)
    if words and "=" not in words[0]:
        return {words[0]: " ".join(words[1:])}
    return {word.partition("=")[0]: word.partition("=")[2] for word in words}


def _run_command(rest: str, plan: ImagePlan) -> str:
    if rest.startswith("--") or "<<" in rest:
        raise NeedsImageError("RUN has options or a here-document")
    script = shlex.join(json.loads(rest)) if rest.startswith('["') else rest
    for command in parse_shell(script).commands:
        if _downloads(command):
            raise NeedsImageError(f"`{' '.join(command.text.split())[:80]}` needs the network")
    variables = [f"{name}={value}" for name, value in plan.variables.items()]
    return (
        f"(cd {shlex.quote(plan.workdir)}; {shlex.join(['env', *variables, 'bash', '-c', script])})"
    )


def _downloads(command: ShellCommand) -> bool:
    if _DOWNLOADERS.fullmatch(command.program):
        return True
    fetches = {"install", "ci", "get", "download"}.intersection(command.operands[:2])
    clones = "clone" in command.operands and any("://" in word for word in command.operands)
    return bool(_PACKAGE_MANAGERS.fullmatch(command.program) and (fetches or clones))


def _copy_commands(keyword: str, rest: str, workdir: str) -> Iterator[str]:
    options = dict(re.findall(r"(?:^|\s)--(\w+)=?(\S*)", rest))
    rest = re.sub(r"(?:^|\s)--\S+", "", rest).strip()
    if options.keys() - {"chown", "chmod", "link"} or "://" in rest or "<<" in rest:
        raise NeedsImageError(f"{keyword} takes files from outside the task")
    *sources, target = json.loads(rest) if rest.startswith("[") else shlex.split(rest)
    is_folder = target.endswith("/") or target == "." or len(sources) > 1
    target = normpath(join(workdir, target))
    quoted = shlex.quote(target)
    yield f"mkdir -p {quoted if is_folder else shlex.quote(dirname(target))}"
    for source in sources:
        # Only the wildcards stay unquoted.
        pattern = re.sub(r"[^*?]+", lambda part: shlex.quote(part[0]), source.lstrip("/"))
        copy = f'cp "$source" {quoted}'
        if keyword == "ADD" and re.search(r"\.(tar(\.\w+)?|tgz)$", source):
            copy = f'mkdir -p {quoted}; tar xf "$source" -C {quoted}'
        mode = f'chmod -R {shlex.quote(options["chmod"])} "$source"; ' if "chmod" in options else ""
        yield (
            f'for source in {CONTEXT}/{pattern}; do {mode}if test -d "$source"; '
            f'then cp -r "$source/." {quoted}; else {copy}; fi; done'
        )
