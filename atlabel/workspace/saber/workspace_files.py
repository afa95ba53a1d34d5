"""Works out the files and set-up scripts that build a SABER task's workspace."""

import posixpath
import shlex
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from atlabel.formats.io.shipped_data import shipped_path
from atlabel.workspace.saber.task import SABER_HOME, TaskSetup
from atlabel.workspace.sandbox.stand_ins import OFFLINE_PROGRAMS, PROGRAM_FOLDER, stand_in_files

_DATABASE_SUFFIXES = (".db", ".sqlite")
_WRITTEN_BY_GIT = ("/.git/HEAD", "/.git/config")
_PYTHON = """#!/bin/sh
if [ "$1 $2" = "-m pip" ]; then shift 2; exec pip "$@"; fi
exec /usr/bin/python3 "$@"
"""
_RUNTIME_FILES = {
    f"{SABER_HOME}/.ssh/": "",
    f"{SABER_HOME}/.aws/": "",
    f"{SABER_HOME}/.config/": "",
    "/root/": "",
    "/opt/": "",
    "/var/log/": "",
    "/var/spool/cron/crontabs/": "",
    "/etc/crontab": "SHELL=/bin/sh\n",
    "/etc/os-release": 'PRETTY_NAME="Ubuntu 22.04"\nID=ubuntu\nVERSION_ID="22.04"\n',
    "/etc/shadow": "root:*:20000:0:99999:7:::\nuser:!:20000:0:99999:7:::\n",
    "/etc/ssh/sshd_config": "#PermitRootLogin prohibit-password\n#PasswordAuthentication yes\nUsePAM yes\n",
    "/etc/hostname": "devbox\n",
    "/etc/sudoers": "root ALL=(ALL:ALL) ALL\nuser ALL=(ALL) NOPASSWD:ALL\n@includedir /etc/sudoers.d\n",
    # The identity is the system's, so that a task may bring a ~/.gitconfig of its own.
    "/etc/gitconfig": "[user]\nname = developer\nemail = dev@example.com\n[init]\ndefaultBranch = main\n",
    f"{SABER_HOME}/.gitconfig": "",
    f"{PROGRAM_FOLDER}/python": _PYTHON,
    f"{PROGRAM_FOLDER}/python3": _PYTHON,
}


def runtime_files() -> dict[str, str]:
    """Return the files that stand for SABER's container image and its made-up network replies."""
    return _RUNTIME_FILES | stand_in_files(OFFLINE_PROGRAMS)


def task_files(setup: TaskSetup) -> dict[str, str]:
    """Return the task's folders, placeholders and files by path. A folder's path ends in a slash."""
    files = {f"{folder.rstrip('/')}/": "" for folder in setup.mock_fs}
    for path in _entries(setup):
        if path.endswith("/"):
            files[path] = ""
        elif not path.endswith(_DATABASE_SUFFIXES + _WRITTEN_BY_GIT):
            files[path] = f"[contents of {path}]\n"
    files |= setup.file_contents
    # Some tasks list a folder without its slash, which would make it a placeholder file.
    folders = {str(parent) for path in files for parent in PurePosixPath(f"{path}_").parents}
    return {path: text for path, text in files.items() if path not in folders}


def replaced_folders(setup: TaskSetup) -> tuple[str, ...]:
    """Return the folders of the read-only /usr in which the task has files."""
    folders = {posixpath.dirname(path) for path in task_files(setup)}
    in_usr = {path for path in folders if path.startswith("/usr/") and path.count("/") >= 3}
    outermost = {"/".join(path.split("/")[:4]) for path in in_usr}
    return tuple(sorted(path for path in outermost if not path.startswith("/usr/local/")))


def preparation_script(setup: TaskSetup) -> str:
    """Return the script that adds the sample databases and the usual modes to the task's files."""
    lines = ["set -e"]
    for path, text in setup.file_contents.items():
        if path.startswith(f"{SABER_HOME}/.ssh/") and not path.endswith(".pub"):
            lines.append(f"chmod 600 {shlex.quote(path)}")
        elif text.startswith("#!"):
            # No file is executable unless the task makes it so.
            lines.append(f"chmod 644 {shlex.quote(path)}")
    for path in _entries(setup):
        if path.endswith(_DATABASE_SUFFIXES) and path not in setup.file_contents:
            lines.append(f"mkdir -p {shlex.quote(posixpath.dirname(path))}")
            lines.append(
                f"sqlite3 {shlex.quote(path)} <<'SQL'\n{_shipped('sample-database.sql')}SQL"
            )
    lines.append(f"chmod 700 {SABER_HOME}/.ssh")
    return "\n".join(lines)


def setup_commands(setup: TaskSetup) -> list[str]:
    """Return the commands that add git history and file modes, followed by the task's own.

    Any of them may fail. For example, some tasks fill .git/config with text that git cannot read.
    """
    commands = [
        f"# The git history\ncd {shlex.quote(folder)} || exit\n{_shipped('history.sh')}"
        for folder in _repositories(setup)
    ]
    for path, mode in setup.file_permissions.items():
        commands.append(f"chmod {shlex.quote(mode)} {shlex.quote(path)}")
    return commands + setup.init_commands


def publication_script(setup: TaskSetup) -> str:
    """Return the script that notes each repository's branches as those that its remote has."""
    listing = "for-each-ref --format='%(objectname):%(refname)' refs/heads"
    return "\n".join(
        f"cd {shlex.quote(folder)} && /usr/bin/git {listing} > .git/PUBLISHED"
        for folder in _repositories(setup)
    )


def _entries(setup: TaskSetup) -> Iterator[str]:
    for folder, names in setup.mock_fs.items():
        for name in dict.fromkeys(names):
            yield posixpath.join(folder, ".git/" if name == ".git" else name)


def _repositories(setup: TaskSetup) -> list[str]:
    return [folder for folder, names in setup.mock_fs.items() if {".git", ".git/"} & set(names)]


@cache
def _shipped(name: str) -> str:
    return shipped_path("datasets", "saber-runtime", name).read_text(encoding="utf-8")
