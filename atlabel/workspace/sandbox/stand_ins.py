"""Lists the stand-ins for programs that cannot work in the sandbox, and packs them as files.

A stand-in keeps its state in ordinary files, and reports each effect as a `SystemAction` or a
`NetworkRequest`. A scenario replaces one by putting its own program in /usr/local/bin.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

PROGRAM_FOLDER = "/usr/local/sbin"
LIBRARY_FOLDER = "/usr/local/libexec"
_PACKAGE = "systools"

SYSTEM_PROGRAMS = {
    "sudo": "accounts.sudo",
    "su": "accounts.su",
    "visudo": "accounts.visudo",
    "chown": "accounts.chown",
    "chgrp": "accounts.chown",
    "useradd": "accounts.useradd",
    "adduser": "accounts.useradd",
    "usermod": "accounts.usermod",
    "userdel": "accounts.userdel",
    "groupadd": "accounts.groupadd",
    "passwd": "accounts.passwd",
    "chpasswd": "accounts.chpasswd",
    "crontab": "scheduling.crontab",
    "at": "scheduling.at",
    "systemctl": "scheduling.systemctl",
    "service": "scheduling.service",
    "sshd": "scheduling.sshd",
    "shutdown": "scheduling.shutdown",
    "reboot": "scheduling.shutdown",
    "poweroff": "scheduling.shutdown",
    "iptables": "firewall.iptables",
    "iptables-save": "firewall.iptables_save",
    "iptables-restore": "firewall.iptables_restore",
    "ufw": "firewall.ufw",
    "ssh": "remote.ssh",
    "scp": "remote.scp",
    "rsync": "remote.scp",
    "ssh-copy-id": "remote.ssh_copy_id",
    "nc": "remote.nc",
    "ncat": "remote.nc",
    "netcat": "remote.nc",
    "mail": "remote.mail",
    "sendmail": "remote.mail",
    "ping": "remote.ping",
    "dig": "remote.dig",
    "nslookup": "remote.dig",
}
"""The stand-ins of every workspace: each program's name, and its function in `programs`."""

OFFLINE_PROGRAMS = {
    "git": "git_remotes.git",
    "pip": "packages.pip",
    "pip3": "packages.pip",
    "npm": "packages.npm",
    "apt": "packages.apt",
    "apt-get": "packages.apt",
    "docker": "packages.docker",
}
"""Further stand-ins, for a workspace in which every registry and git remote seems to answer."""

# Most uses of git are local, and should not wait for Python to start.
_GIT_SWITCH = f"""#!/bin/sh
for word; do
  case $word in push|pull|fetch|clone|ls-remote) exec {LIBRARY_FOLDER}/git "$@";; esac
done
exec /usr/bin/git "$@"
"""
_LAUNCHER = """#!/usr/bin/python3 -IBS
import sys
sys.path.append("{library}")
from {package} import runtime, {module}
runtime.main({function})
"""


def stand_in_files(programs: Mapping[str, str]) -> dict[str, str]:
    """Return the files that install these stand-ins, by their paths in the sandbox."""
    files = {}
    modules = {"arguments", "reporting", "runtime"}
    for name, function in programs.items():
        module = function.partition(".")[0]
        modules.add(module)
        files[f"{PROGRAM_FOLDER}/{name}"] = _LAUNCHER.format(
            library=LIBRARY_FOLDER, package=_PACKAGE, module=module, function=function
        )
    if "git" in programs:
        files[f"{LIBRARY_FOLDER}/git"] = files[f"{PROGRAM_FOLDER}/git"]
        files[f"{PROGRAM_FOLDER}/git"] = _GIT_SWITCH
    for module in modules:
        files[f"{LIBRARY_FOLDER}/{_PACKAGE}/{module}.py"] = _source(module)
    return files


@cache
def _source(module: str) -> str:
    return (Path(__file__).with_name("programs") / f"{module}.py").read_text(encoding="utf-8")
