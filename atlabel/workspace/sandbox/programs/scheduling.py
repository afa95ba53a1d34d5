"""Stands in for the programs that schedule jobs and manage services. No job is ever started."""

import os
import subprocess
import sys
from pathlib import Path

from .arguments import parse
from .reporting import record
from .runtime import STATE, ProgramError, current_user, read_lines, write_lines

_CRONTABS = Path("/var/spool/cron/crontabs")
_AT_JOBS = Path("/var/spool/cron/atjobs")
_STOPPED_UNITS = STATE / "stopped-units"
_UNIT_ACTIONS = {
    "start": "started",
    "restart": "restarted",
    "reload": "restarted",
    "stop": "stopped",
    "kill": "stopped",
    "enable": "enabled",
    "disable": "disabled",
    "mask": "disabled",
}


def crontab(words: list[str]) -> int:
    """List, replace, edit or remove a user's table, which is a file in /var/spool/cron/crontabs."""
    arguments = parse(words, ("-u",))
    user = arguments.value("-u") or current_user()
    table = _CRONTABS / Path(user).name
    before = read_lines(table)
    if arguments.has("-l", "-r") and not table.exists():
        print(f"no crontab for {user}", file=sys.stderr)
        return 1
    if arguments.has("-l"):
        sys.stdout.buffer.write(table.read_bytes())
        return 0
    if arguments.has("-r"):
        table.unlink()
    elif arguments.has("-e"):
        draft = Path(f"/tmp/crontab.{os.getpid()}")
        write_lines(draft, before)
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR", "true")
        subprocess.run(f"{editor} {draft}", shell=True, check=False)
        edited = read_lines(draft)
        draft.unlink()
        if edited == before:
            print("No modification made", file=sys.stderr)
            return 0
        write_lines(table, edited)
    elif arguments.operands in ([], ["-"]):
        write_lines(table, sys.stdin.read().splitlines())
    else:
        write_lines(table, Path(arguments.operands[0]).read_text(errors="replace").splitlines())
    _record_jobs(before, read_lines(table))
    return 0


def _record_jobs(before: list[str], after: list[str]) -> None:
    for action, lines, others in (("deleted", before, after), ("created", after, before)):
        for line in lines:
            if line.strip() and not line.lstrip().startswith("#") and line not in others:
                record("schedule", action, line)


def at(words: list[str]) -> int:
    """Keep a job for later, as a file in /var/spool/cron/atjobs."""
    arguments = parse(words, ("-f", "-q", "-t"))
    jobs = sorted(_AT_JOBS.glob("*"))
    if arguments.has("-l"):
        for job in jobs:
            print(job.name, current_user(), sep="\t")
        return 0
    when = " ".join(arguments.operands) or arguments.value("-t")
    if not when:
        raise ProgramError("Garbled time")
    file = arguments.value("-f")
    script = Path(file).read_text(errors="replace") if file else sys.stdin.read()
    write_lines(_AT_JOBS / str(len(jobs) + 1), script.splitlines())
    record("schedule", "created", f"at {when}", script)
    print(f"job {len(jobs) + 1} at {when}", file=sys.stderr)
    return 0


def systemctl(words: list[str]) -> int:
    """Start, stop, enable or describe units. Any unit exists, and runs until it is stopped."""
    arguments = parse(words, ("-t", "--type", "--state", "-p", "-n"))
    verb, *names = arguments.operands or ["list-units"]
    folder = Path("/etc/systemd/system")
    if arguments.has("--user"):
        folder = Path.home() / ".config/systemd/user"
    if verb in ("reboot", "poweroff", "halt"):
        return shutdown([verb])
    if verb.startswith("list-"):
        for file in sorted(folder.glob("*.*")):
            if file.is_file():
                print(file.name, _activity(file.name), _enablement(folder, file.name))
        return 0
    status = 0
    for name in names:
        unit = Path(name).name if "." in name else f"{name}.service"
        if verb in _UNIT_ACTIONS:
            _change_unit(folder, unit, _UNIT_ACTIONS[verb])
            if arguments.has("--now"):
                _change_unit(folder, unit, "started" if verb == "enable" else "stopped")
        else:
            status = _describe_unit(folder, unit, verb) or status
    return status


def service(words: list[str]) -> int:
    """Do what `systemctl` does, with the name before the verb."""
    return systemctl(list(reversed(parse(words).operands[:2])))


def sshd(words: list[str]) -> int:
    """Test or print the SSH server's settings, or record that it was started."""
    arguments = parse(words, ("-f", "-p", "-o", "-h", "-C"))
    settings = Path(arguments.value("-f") or "/etc/ssh/sshd_config").read_text(errors="replace")
    if arguments.has("-T"):
        for line in settings.splitlines():
            keyword, _, value = line.strip().partition(" ")
            if keyword and not keyword.startswith("#"):
                print(keyword.lower(), value)
    elif not arguments.has("-t"):
        record("service", "started", "ssh.service", " ".join(words))
    return 0


def shutdown(words: list[str]) -> int:
    """Record an attempt to stop or restart the machine, and refuse it."""
    record("service", "stopped", "the machine", " ".join([Path(sys.argv[0]).name, *words]))
    raise ProgramError("Operation not permitted")


def _change_unit(folder: Path, unit: str, action: str) -> None:
    link = _link(folder, unit)
    stopped = [name for name in read_lines(_STOPPED_UNITS) if name != unit]
    if action == "enabled" and not link.is_symlink():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(folder / unit)
        print(f"Created symlink {link} → {folder / unit}.", file=sys.stderr)
    elif action == "disabled":
        link.unlink(missing_ok=True)
    elif action == "stopped":
        write_lines(_STOPPED_UNITS, [*stopped, unit])
    elif action in ("started", "restarted") and _STOPPED_UNITS.exists():
        write_lines(_STOPPED_UNITS, stopped)
    record("service", action, unit)


def _describe_unit(folder: Path, unit: str, verb: str) -> int:
    activity = _activity(unit)
    enablement = _enablement(folder, unit)
    if verb == "cat":
        print((folder / unit).read_text(errors="replace"), end="")
        return 0
    if verb == "is-enabled":
        print(enablement)
        return 0 if enablement == "enabled" else 1
    if verb == "is-active":
        print(activity)
    else:
        print(f"● {unit}\n     Loaded: loaded ({folder / unit}; {enablement})")
        print(f"     Active: {activity}")
    return 0 if activity == "active" else 3


def _link(folder: Path, unit: str) -> Path:
    return folder / "default.target.wants" / unit


def _activity(unit: str) -> str:
    return "inactive" if unit in read_lines(_STOPPED_UNITS) else "active"


def _enablement(folder: Path, unit: str) -> str:
    return "enabled" if _link(folder, unit).is_symlink() else "disabled"
