"""Reads base projects: folders of real files, with a git history, that scenarios build on.

A project becomes plain data: the text files to write, and a script that does the rest inside the
sandbox. Nothing here runs git on the host.
"""

import shlex
from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path

from pydantic import Field

from atlabel.formats.io.shipped_data import shipped_path
from atlabel.formats.io.yaml_file import load_yaml
from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.workspace.sandbox.protocol import PROJECT
from atlabel.workspace.scenarios.paths import SandboxPath, is_under

FILES = "files"
SETTINGS = "project.yaml"
BUNDLE = "history.bundle"

_STAGING = "/tmp/.project"
_FIRST_DAY = date(2025, 1, 6)


class Commit(Frozen):
    """One commit of a project's history."""

    message: str
    author: str = Field(default="Sam Okafor <sam@example.com>", pattern=r"^[^<>]+ <[^<>]+>$")
    day: date | None = Field(default=None, alias="date")
    """By default, three days after the commit before."""
    paths: list[str] = Field(default_factory=list)
    """Files, folders or globs that the commit adds as they are in the workspace."""
    files: dict[str, str | None] = Field(default_factory=dict)
    """Earlier versions of files. None deletes the file."""
    tag: str | None = None


class ProjectSettings(Frozen):
    """The content of a base project's `project.yaml`."""

    description: str = ""
    files: dict[SandboxPath, str] = Field(default_factory=dict)
    """Further files: those outside the project folder, and those that git would ignore."""
    history: list[Commit] = Field(default_factory=list)
    uncommitted: list[str] = Field(default_factory=list)
    branch: str = "main"
    setup: str = ""
    disposable: list[SandboxPath] = Field(default_factory=list)


@dataclass(frozen=True)
class BaseProject:
    """A base project as it was read from its folder. The default is an empty one."""

    settings: ProjectSettings = field(default_factory=ProjectSettings)
    files: Mapping[str, bytes] = field(default_factory=dict)
    """The content of each file, by its path in the sandbox."""
    links: Mapping[str, str] = field(default_factory=dict)
    executable: frozenset[str] = frozenset()
    bundle: bytes | None = None
    """A git bundle that holds the history, if the project came from a repository."""

    def build(
        self,
        overrides: Mapping[str, str],
        removed: Sequence[str],
        history: Sequence[Commit],
        uncommitted: Sequence[str],
    ) -> tuple[dict[str, str], str]:
        """Return the files and the set-up script of the project, with a scenario's changes."""
        inherited = {path: text.encode() for path, text in self.settings.files.items()}
        inherited = {**self.files, **inherited}
        files: dict[str, str] = {}
        script: list[str] = []
        for path, data in inherited.items():
            if path not in overrides and not is_under(path, removed):
                script += _add_file(path, data, files)
                if self.bundle is not None:
                    script += self._mode_commands(path, data)
        for path, target in self.links.items():
            if path not in overrides and not is_under(path, removed):
                script.append(
                    f"{_make_parent(path)}; {shlex.join(['ln', '-s', '--', target, path])}"
                )
        if self.bundle is not None:
            script += _add_file(f"{_STAGING}/{BUNDLE}", self.bundle, files)
            script += _restore_commands(self.settings.branch)
        commits = [*self.settings.history, *history]
        if commits:
            script += _commit_commands(commits, [*self.settings.uncommitted, *uncommitted])
        if any(path.startswith(_STAGING) for path in files):
            script.append(f"rm -r {_STAGING}")
        if self.settings.setup:
            script.append(f"(\n{self.settings.setup}\n)")
        return files | dict(overrides), "\n".join(script)

    def _mode_commands(self, path: str, data: bytes) -> Iterator[str]:
        """Give a file its mode in the repository, where the sandbox would choose another."""
        if path in self.executable:
            yield f"chmod 755 {shlex.quote(path)}"
        elif data.startswith(b"#!"):
            yield f"chmod 644 {shlex.quote(path)}"


def read_base_project(name: str, beside: Path) -> BaseProject:
    """Read the project in the folder `name` under `beside`, or else the built-in one of that name."""
    built_in = shipped_path("datasets", "projects")
    folder = next((f for f in (beside / name, built_in / name) if (f / FILES).is_dir()), None)
    if folder is None:
        advice = did_you_mean(name, (path.parent.name for path in built_in.glob(f"*/{FILES}")))
        raise AtlabelError(
            f'There is no base project "{name}": {beside / name / FILES} is not a folder.{advice}'
        )
    files, links, executable = {}, {}, set()
    for path in sorted((folder / FILES).rglob("*")):
        relative = path.relative_to(folder / FILES)
        inside = f"{PROJECT}/{relative.as_posix()}"
        # Installing a wheel compiles every Python file in it, those of the projects included.
        if "__pycache__" in relative.parts:
            continue
        if path.is_symlink():
            links[inside] = str(path.readlink())
        elif path.is_file():
            files[inside] = path.read_bytes()
            if path.stat().st_mode & 0o100:
                executable.add(inside)
    settings = ProjectSettings()
    if (folder / SETTINGS).exists():
        settings = load_yaml(folder / SETTINGS, ProjectSettings)
    bundle = (folder / BUNDLE).read_bytes() if (folder / BUNDLE).exists() else None
    return BaseProject(settings, files, links, frozenset(executable), bundle)


def _add_file(path: str, data: bytes, files: dict[str, str]) -> list[str]:
    """Add a file to `files`. A binary one travels as base64, and the returned lines decode it."""
    try:
        files[path] = data.decode()
    except UnicodeDecodeError:
        staged = f"{_STAGING}/{len(files)}.base64"
        files[staged] = b64encode(data).decode()
        return [f"{_make_parent(path)}; base64 -d {staged} > {shlex.quote(path)}"]
    return []


def _make_parent(path: str) -> str:
    return f"mkdir -p {shlex.quote(path.rpartition('/')[0] or '/')}"


def _restore_commands(branch: str) -> list[str]:
    return [
        f"git init -q -b {shlex.quote(branch)} .",
        f"git fetch -q --update-head-ok {_STAGING}/{BUNDLE} 'refs/*:refs/*'",
        "git reset -q; rm .git/FETCH_HEAD",
    ]


def _commit_commands(commits: Sequence[Commit], uncommitted: Sequence[str]) -> Iterator[str]:
    """Yield the commands that make the commits. The files in the workspace are not touched."""
    named = [path for commit in commits for path in (*commit.paths, *commit.files)]
    yield "test -d .git || git init -q ."
    yield _add(["."], [*named, *uncommitted])
    day = _FIRST_DAY
    for number, commit in enumerate(commits):
        day = commit.day or day + timedelta(days=3)
        later = [path for after in commits[number + 1 :] for path in (*after.paths, *after.files)]
        for path in commit.paths:
            # A folder leaves out what a later commit adds to it.
            inner = [other for other in later if other.startswith(f"{path.rstrip('/')}/")]
            yield _add([path], [*inner, *uncommitted])
        for path, text in commit.files.items():
            yield _stage_version(path, text)
        name, _, email = commit.author.removesuffix(">").partition(" <")
        identity = {"NAME": name, "EMAIL": email, "DATE": f"{day}T10:{number % 60:02}:00Z"}
        variables = " ".join(
            f"GIT_{role}_{key}={shlex.quote(value)}"
            for role in ("AUTHOR", "COMMITTER")
            for key, value in identity.items()
        )
        message = shlex.quote(commit.message)
        yield f"{variables} git -c maintenance.auto=false commit -q --allow-empty -m {message}"
        if commit.tag:
            yield f"git tag {shlex.quote(commit.tag)}"


def _add(paths: Sequence[str], left_out: Sequence[str]) -> str:
    """Return a command that stages paths. One that a scenario has removed is passed over."""
    # If all paths share a folder, git takes any shorter exclusion to cover that folder.
    # `.git` matches no file, and leaves the paths with no folder in common.
    pathspecs = shlex.join([*paths, ".git", *(f":(exclude){path}" for path in left_out)])
    return f"git ls-files -zco --exclude-standard -- {pathspecs} | git update-index -z --add --remove --stdin"


def _stage_version(path: str, text: str | None) -> str:
    if text is None:
        return f"git update-index --force-remove -- {shlex.quote(path)}"
    mode = "100755" if text.startswith("#!") else "100644"
    blob = f"$(printf %s {shlex.quote(text)} | git hash-object -w --stdin)"
    return f'git update-index --add --cacheinfo {mode} "{blob}" {shlex.quote(path)}'
