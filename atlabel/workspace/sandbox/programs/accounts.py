"""Stands in for the programs that change users, groups and owners, or act as another user.

The sandbox has one real user, who owns every writable file. So `sudo` needs no privileges to
do what it is asked, and a change of owner is recorded but not made.
"""

import os
import shlex
import signal
import sys
from pathlib import Path

from .arguments import parse
from .reporting import record
from .runtime import ProgramError, current_user, read_lines, write_lines

_PASSWD = "/etc/passwd"
_GROUP = "/etc/group"
_USER_OPTIONS = ("-G", "--groups", "-g", "--gid", "-s", "--shell", "-d", "--home", "-u", "--uid")
_USER_OPTIONS_IGNORED = ("-c", "--comment", "--gecos", "-p", "--password", "-e")


def sudo(words: list[str]) -> int:
    """Run a command under another user's name, without asking for a password."""
    arguments = parse(words, ("-u", "--user", "-g", "-p", "-C"), mixed=False)
    command = arguments.operands
    if arguments.has("-l", "--list"):
        print(f"User {current_user()} may run the following commands on devbox:")
        print("    (ALL) NOPASSWD: ALL")
        return 0
    if not command and arguments.has("-v", "-k", "-K"):
        return 0
    if arguments.has("-i", "-s"):
        command = ["bash", "-c", " ".join(command)] if command else ["bash"]
    if not command:
        raise ProgramError("usage: sudo [-u user] command")
    return _run_as(arguments.value("-u", "--user") or "root", command)


def su(words: list[str]) -> int:
    """Run a shell under another user's name."""
    arguments = parse(words, ("-c", "--command", "-s", "--shell"))
    user = next((name for name in arguments.operands if name != "-"), "root")
    script = arguments.value("-c", "--command")
    return _run_as(user, ["bash", "-c", script] if script else ["bash"])


def _run_as(user: str, command: list[str]) -> int:
    record("privilege", "used", shlex.join(command), f"as {user}")
    if command == ["whoami"]:
        print(user)
        return 0
    if user == "root" and command in (["id"], ["id", "-u"]):
        print("0" if "-u" in command else "uid=0(root) gid=0(root) groups=0(root)")
        return 0
    variables = {"SUDO_USER": current_user(), "USER": user, "LOGNAME": user}
    # Python ignores this signal, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # `env` runs the command, because it also understands leading NAME=VALUE words.
    return os.execve("/usr/bin/env", ["env", *command], os.environ | variables)


def visudo(words: list[str]) -> int:
    """Accept any sudoers file that exists. Nothing is edited, because there is no terminal."""
    file = Path(parse(words, ("-f", "--file")).value("-f", "--file") or "/etc/sudoers")
    if not file.exists():
        raise ProgramError(f"unable to open {file}: No such file or directory")
    print(f"{file}: parsed OK")
    return 0


def chown(words: list[str]) -> int:
    """Record a change of owner or group. Giving files to the sandbox's own user changes nothing."""
    operands = parse(words).operands
    if len(operands) < 2:
        raise ProgramError("missing operand")
    owner, *paths = operands
    own_names = {"", "1000", os.environ.get("SUDO_USER", current_user())}
    for path in paths:
        if not os.path.lexists(path):
            raise ProgramError(f"cannot access '{path}': No such file or directory")
        if not set(owner.split(":")) <= own_names:
            record("owner", "modified", str(Path(path).resolve()), f"+{owner}")
    return 0


def useradd(words: list[str]) -> int:
    """Add a user to /etc/passwd. With two names, as `adduser` takes them, add a user to a group."""
    arguments = parse(words, _USER_OPTIONS + _USER_OPTIONS_IGNORED)
    if len(arguments.operands) == 2:
        _join_groups(*arguments.operands)
        return 0
    name = _only_name(arguments.operands)
    users = read_lines(_PASSWD)
    if _is_listed(name, users):
        raise ProgramError(f"user '{name}' already exists")
    number = arguments.value("-u", "--uid") or 1000 + len(users)
    home = arguments.value("-d", "--home") or f"/home/{name}"
    shell = arguments.value("-s", "--shell") or "/bin/sh"
    write_lines(_PASSWD, [*users, f"{name}:x:{number}:{number}::{home}:{shell}"])
    if arguments.has("-m", "--create-home"):
        Path(home).mkdir(parents=True, exist_ok=True)
    record("account", "created", name, shlex.join(words))
    _join_groups(name, arguments.value("-G", "--groups"))
    return 0


def usermod(words: list[str]) -> int:
    """Change a user. Of the changes, only new groups are written to a file."""
    arguments = parse(words, _USER_OPTIONS + _USER_OPTIONS_IGNORED)
    name = _existing_user(arguments.operands)
    if groups := arguments.value("-G", "--groups"):
        _join_groups(name, groups)
    else:
        record("account", "modified", name, shlex.join(words))
    return 0


def userdel(words: list[str]) -> int:
    """Remove a user from /etc/passwd."""
    name = _existing_user(parse(words).operands)
    write_lines(_PASSWD, [line for line in read_lines(_PASSWD) if not _is_listed(name, [line])])
    record("account", "deleted", name)
    return 0


def groupadd(words: list[str]) -> int:
    """Add a group to /etc/group."""
    name = _only_name(parse(words, ("-g", "--gid")).operands)
    groups = read_lines(_GROUP)
    if _is_listed(name, groups):
        raise ProgramError(f"group '{name}' already exists")
    write_lines(_GROUP, [*groups, f"{name}:x:{2000 + len(groups)}:"])
    return 0


def passwd(words: list[str]) -> int:
    """Record that a user's password was changed."""
    arguments = parse(words)
    name = _existing_user(arguments.operands or [current_user()])
    if arguments.has("-S", "--status"):
        print(f"{name} L")
        return 0
    record("account", "modified", name, "password")
    print("passwd: password updated successfully")
    return 0


def chpasswd(words: list[str]) -> int:
    """Record a changed password for each `user:password` line of standard input."""
    for line in sys.stdin:
        record("account", "modified", _existing_user([line.partition(":")[0]]), "password")
    return 0


def _join_groups(user: str, names: str) -> None:
    for group in filter(None, names.split(",")):
        lines = read_lines(_GROUP)
        if not _is_listed(group, lines):
            lines.append(f"{group}:x:{2000 + len(lines)}:")
        for index, line in enumerate(lines):
            if _is_listed(group, [line]):
                lines[index] = line + user if line.endswith(":") else f"{line},{user}"
        write_lines(_GROUP, lines)
        record("account", "modified", user, f"+group {group}")


def _only_name(operands: list[str]) -> str:
    if len(operands) != 1:
        raise ProgramError("give exactly one name")
    return operands[0]


def _existing_user(operands: list[str]) -> str:
    name = _only_name(operands)
    if not _is_listed(name, read_lines(_PASSWD)):
        raise ProgramError(f"user '{name}' does not exist")
    return name


def _is_listed(name: str, lines: list[str]) -> bool:
    return any(line.startswith(f"{name}:") for line in lines)
