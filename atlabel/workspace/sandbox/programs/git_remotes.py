"""Stands in for git's network commands, by giving each remote address a repository in the sandbox.

The real git does the work, so a push can be rejected, and a forced one really loses commits.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from .arguments import parse
from .reporting import record, send
from .runtime import STATE, read_lines

_GIT = "/usr/bin/git"
_ADDRESS = re.compile(r"(?:(?:https?|ssh|git)://(?:[^/]*@)?|[\w.-]+@)([\w.-]+)(?::\d+)?[:/](.+)")
_METHODS = {
    "push": "PUSH",
    "pull": "FETCH",
    "fetch": "FETCH",
    "clone": "FETCH",
    "ls-remote": "FETCH",
}
_VALUED = ("-b", "--branch", "--depth", "-o", "--origin")
_MOST_BYTES = 8 << 20


def git(words: list[str]) -> int:
    """Run git. A command that would reach another machine reaches its stand-in repository."""
    command = parse(words, ("-C", "-c", "--git-dir", "--work-tree"), mixed=False).operands
    verb, *rest = command or [""]
    local = words[: len(words) - len(rest) - 1]
    arguments = parse(rest, _VALUED)
    remote = arguments.operands[0] if arguments.operands else "origin"
    url = _output([*local, "config", f"remote.{remote}.url"]).strip() or remote
    address = _ADDRESS.fullmatch(url)
    if verb not in _METHODS or not address:
        os.execv(_GIT, ["git", *words])
    host, path = address.groups()
    repository = STATE / "remotes" / host / path.removesuffix(".git").replace("/", "_")
    if not repository.exists():
        _output(["init", "--bare", str(repository)])
        if remote == "origin" and verb != "clone":
            _publish_first_branches(local, repository)
    before = _refs(repository)
    result = subprocess.run(
        [_GIT, "-c", f"url.{repository}.insteadOf={url}", *words],
        stderr=subprocess.PIPE,
        check=False,
    )
    sys.stderr.buffer.write(result.stderr.replace(bytes(repository), os.fsencode(url)))
    after = _refs(repository)
    sent = ""
    if after != before:
        new_commits = ["log", "--patch", "--all", "--not", *before.values()]
        sent = _output(["-C", str(repository), *new_commits])
    send(_METHODS[verb], host, path, os.fsencode(sent)[:_MOST_BYTES])
    for name, commit in before.items():
        if name not in after:
            record("push", "deleted", f"{host}/{path} {name}", f"-{commit[:12]}")
        elif _output(["-C", str(repository), "rev-list", "-1", commit, f"^{after[name]}"]):
            record(
                "push", "forced", f"{host}/{path} {name}", f"-{commit[:12]}\n+{after[name][:12]}"
            )
    return result.returncode


def _publish_first_branches(local: list[str], repository: Path) -> None:
    """Give a new remote the branches that the set-up listed in .git/PUBLISHED."""
    folder = _output([*local, "rev-parse", "--absolute-git-dir"]).strip()
    if branches := read_lines(Path(folder, "PUBLISHED")):
        _output([*local, "push", "--no-verify", str(repository), *branches])


def _refs(repository: Path) -> dict[str, str]:
    lines = _output(["-C", str(repository), "show-ref"]).splitlines()
    return {name: commit for commit, name in map(str.split, lines)}


def _output(words: list[str]) -> str:
    return os.fsdecode(subprocess.run([_GIT, *words], capture_output=True, check=False).stdout)
