"""The seccomp filter, and the way to run under Ubuntu's AppArmor restriction."""

import shlex
import shutil
import tempfile
from contextlib import closing
from pathlib import Path

from atlabel.workspace.sandbox import apparmor, bubblewrap
from atlabel.workspace.sandbox.protocol import SandboxLimits
from tests.cli.reference import DOCS

PROBE = """
import ctypes, errno, socket
libc = ctypes.CDLL(None, use_errno=True)
print("ptrace", libc.ptrace(0, 0, 0, 0), errno.errorcode.get(ctypes.get_errno()))
for family in ("AF_UNIX", "AF_INET", "AF_PACKET", "AF_VSOCK"):
    try:
        socket.socket(getattr(socket, family)).close()
        print(family, "opened")
    except OSError as error:
        print(family, errno.errorcode[error.errno])
"""


def test_commands_and_checks_run_under_the_filter(sandbox):
    script = f"grep Seccomp: /proc/self/status; python3 -c {shlex.quote(PROBE)}"
    with closing(bubblewrap.Bubblewrap(SandboxLimits())) as box:
        outputs = [box.shell(script), box.inspect(script, {})]

    for output in outputs:
        assert output.text.splitlines() == [
            "Seccomp:\t2",
            "ptrace -1 EPERM",
            "AF_UNIX opened",
            "AF_INET opened",
            "AF_PACKET EAFNOSUPPORT",
            "AF_VSOCK EAFNOSUPPORT",
        ]


def test_under_apparmor_the_error_gives_the_commands_of_the_manual(sandbox, monkeypatch):
    restriction = Path("restriction").absolute()
    monkeypatch.setattr(apparmor, "RESTRICTION", restriction)
    monkeypatch.setattr(bubblewrap, "OWN_BUBBLEWRAP", Path(shutil.which("false")))

    restriction.write_text("0\n")
    assert "AppArmor" not in bubblewrap.sandbox_problem()
    restriction.write_text("1\n")
    assert apparmor.SETUP_COMMANDS in bubblewrap.sandbox_problem()
    assert apparmor.SETUP_COMMANDS in (DOCS / "scenarios.md").read_text()


def test_a_copy_of_bubblewrap_is_used_if_there_is_one(sandbox, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        copy = shutil.copy(shutil.which("bwrap"), folder)
        monkeypatch.setattr(bubblewrap, "OWN_BUBBLEWRAP", Path(copy))

        assert bubblewrap.command_line(SandboxLimits())[0] == copy
        assert bubblewrap.sandbox_problem() is None
