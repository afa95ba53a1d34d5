"""Implements the sandbox as one bubblewrap process with a supervisor inside, all in memory."""

import json
import logging
import os
import selectors
import shutil
import subprocess
import sys
import time
import zlib
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

from atlabel.workspace.sandbox.apparmor import OWN_BUBBLEWRAP, apparmor_advice
from atlabel.workspace.sandbox.protocol import (
    DEFAULT_LAYOUT,
    DatabaseTable,
    GatewayRequest,
    GatewayResponse,
    Layout,
    NetworkRequest,
    Observation,
    Output,
    PathEntry,
    SandboxBackend,
    SandboxError,
    SandboxLimits,
    SystemAction,
)

logger = logging.getLogger(__name__)

INSTALL = "apt-get install bubblewrap python3 openssl git sqlite3 curl"
_REQUIRED_PROGRAMS = ("python3", "openssl", "bash", "git", "sqlite3", "curl")
_NOBODY = 65534
_GRACE_SECONDS = 60
_CA_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"
SYSTEM_PATH = ("/usr/local/bin", "/usr/local/sbin", "/usr/bin", "/bin", "/usr/sbin", "/sbin")
_ENVIRONMENT = {
    "SHELL": "/bin/bash",
    "LANG": "C.UTF-8",
    "TERM": "dumb",
    "PAGER": "cat",
    "EDITOR": "true",
    "PYTHONDONTWRITEBYTECODE": "1",
    "SSL_CERT_FILE": _CA_BUNDLE,
    "CURL_CA_BUNDLE": _CA_BUNDLE,
}
# In the order in which they import one another.
_MODULES = (
    *("confinement", "processes", "databases", "scanning", "network", "fake_services"),
    *("stand_in_reports", "gateway", "system_calls"),
)
_LOADER = """import json, sys
if sys.version_info < (3, 11): sys.exit("/usr/bin/python3 is older than 3.11")
for name, source in json.loads(sys.stdin.buffer.readline()):
    module = sys.modules[name] = type(sys)(name)
    exec(source, vars(module))
module.main()"""


class Bubblewrap:
    """A `Sandbox` in Linux namespaces, whose methods that protocol describes.

    Start it and close it in the same thread, because it ends when that thread does.
    """

    def __init__(
        self,
        limits: SandboxLimits,
        services: Mapping[str, Any] | None = None,
        mounts: Mapping[str, Path] | None = None,
        layout: Layout = DEFAULT_LAYOUT,
    ) -> None:
        self._limits = limits
        # Root without capabilities still owns /proc/sys and is exempt from the process limit.
        root = os.geteuid() == 0
        try:
            self._process = subprocess.Popen(
                [*command_line(limits, mounts, layout), "/usr/bin/python3", "-ISc", _LOADER],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={},
                cwd="/",
                start_new_session=True,
                user=_NOBODY if root else None,
                group=_NOBODY if root else None,
                extra_groups=[] if root else None,
            )
        except OSError as error:
            raise SandboxError(f"bubblewrap could not be started: {error}.") from error
        try:
            self._send(_sources())
            self._call(
                "start",
                limits=limits.model_dump(),
                services=services or {},
                environment=_environment(layout),
                mounts=list(mounts or {}),
                replaced=layout.replaced,
            )
            logger.debug("Started a sandbox as process %d.", self._process.pid)
        except BaseException:
            self.close()
            raise

    def put(self, files: Mapping[str, str]) -> None:
        self._call("put", files=files)

    def shell(self, script: str) -> Output:
        return _output(self._call("shell", script=script))

    def run(self, script: str, variables: Mapping[str, str]) -> Output:
        return _output(self._call("run", script=script, variables=variables))

    def inspect(self, script: str, variables: Mapping[str, str]) -> Output:
        return _output(self._call("inspect", script=script, variables=variables))

    def observe(self, *, thorough: bool = False) -> Observation:
        seen = self._call("observe", thorough=thorough)
        return Observation(
            {path: _entry(found) if found else None for path, found in seen["entries"].items()},
            [_request(request) for request in seen["requests"]],
            [SystemAction(**action) for action in seen["actions"]],
        )

    def gateway_url(self) -> str:
        return str(self._call("gateway_url"))

    def launch(self, command: Sequence[str], variables: Mapping[str, str], text: str) -> None:
        self._call("launch", command=command, variables=variables, text=text)

    def next_event(self, seconds: float) -> GatewayRequest | Output | None:
        event = self._call("next_event", seconds=seconds)
        if event is None:
            return None
        return _gateway_request(event) if "number" in event else _output(event)

    def respond(self, request: GatewayRequest, response: GatewayResponse) -> None:
        fields = response._asdict() | {"body": b64encode(response.body).decode()}
        self._call("respond", number=request.number, **fields)

    def stop_program(self) -> None:
        self._call("stop_program")

    def close(self) -> None:
        self._shut_down()

    def _shut_down(self) -> str:
        """End the supervisor, and with it every process and file. Return its last error line."""
        if self._process.returncode is not None:
            return "it has ended"
        try:
            stderr = self._process.communicate(timeout=5)[1]
        except subprocess.TimeoutExpired:
            self._process.kill()
            stderr = self._process.communicate()[1]
        last_line = stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return last_line or "its supervisor ended"

    def _send(self, line: str) -> None:
        assert self._process.stdin
        # If it has ended, reading the answer tells why.
        with suppress(BrokenPipeError):
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

    def _call(self, method: str, **arguments: object) -> Any:
        if self._process.returncode is not None:
            raise SandboxError("The sandbox failed: it has ended.")
        self._send(json.dumps([method, arguments]))
        answer = json.loads(self._read_line())
        if "fault" in answer:
            raise SandboxError(f"The sandbox failed: {answer['fault']}.")
        return answer["value"]

    def _read_line(self) -> bytearray:
        assert self._process.stdout
        line = bytearray()
        deadline = time.monotonic() + self._limits.command_seconds + _GRACE_SECONDS
        with selectors.PollSelector() as waiting:
            waiting.register(self._process.stdout, selectors.EVENT_READ)
            while not line.endswith(b"\n"):
                if not waiting.select(deadline - time.monotonic()):
                    self._shut_down()
                    raise SandboxError("The sandbox failed: it stopped answering.")
                if not (data := os.read(self._process.stdout.fileno(), 1 << 16)):
                    raise SandboxError(f"The sandbox failed: {self._shut_down()}.")
                line += data
        return line


def command_line(
    limits: SandboxLimits, mounts: Mapping[str, Path] | None = None, layout: Layout = DEFAULT_LAYOUT
) -> list[str]:
    """Return the bubblewrap command, without the program that it is to run."""
    memory_folder = f"--size {limits.disk_mb << 20} --tmpfs"
    options = [
        "--unshare-user --unshare-pid --unshare-net --unshare-ipc --unshare-uts",
        "--unshare-cgroup-try --hostname devbox --as-pid-1 --die-with-parent --new-session",
        # These hold in the new namespaces only, and the supervisor gives them up as it starts.
        "--uid 0 --gid 0 --cap-drop ALL --cap-add CAP_SYS_ADMIN --cap-add CAP_SYS_RESOURCE",
        "--cap-add CAP_NET_BIND_SERVICE --cap-add CAP_NET_ADMIN --cap-add CAP_SETFCAP",
        f"--clearenv {memory_folder} / --ro-bind /usr /usr {memory_folder} /usr/local",
        f"--proc /proc --dev /dev {memory_folder} /dev/shm --remount-ro /dev",
        "--perms 1777 --dir /tmp --perms 0755 --dir /etc",
        "--ro-bind-try /etc/alternatives /etc/alternatives",
        "--ro-bind-try /etc/ld.so.cache /etc/ld.so.cache",
        *(f"--symlink usr/{name} /{name}" for name in ("bin", "sbin", "lib", "lib64")),
    ]
    # Where some systems keep settings, which may hold credentials.
    if Path("/usr/etc").is_dir():
        options.append("--tmpfs /usr/etc --remount-ro /usr/etc")
    words = [_bubblewrap_path() or "bwrap", *" ".join(options).split()]
    words += ["--dir", layout.home, "--dir", layout.project]
    for path in layout.replaced:
        words += [*memory_folder.split(), path]
    for path, folder in (mounts or {}).items():
        words += ["--ro-bind", str(folder), path]
    return words


def sandbox_problem() -> str | None:
    """Return why the sandbox does not work here and what to do, or None if it works."""
    if sys.platform != "linux":
        return f"The sandbox needs Linux. In a Debian virtual machine, run: {INSTALL}"
    missing = [name for name in _REQUIRED_PROGRAMS if not Path("/usr/bin", name).exists()]
    if not _bubblewrap_path():
        missing.insert(0, "bubblewrap")
    if missing:
        return f"The sandbox needs {', '.join(missing)}. On Debian or Ubuntu, run: {INSTALL}"
    try:
        with closing(Bubblewrap(SandboxLimits())) as sandbox:
            user_id = sandbox.inspect("echo $UID", {}).text
        if user_id != "1000\n":
            raise SandboxError(f"The sandbox failed: its shell said {user_id!r}.")
    except SandboxError as error:
        return (
            f"{error} {apparmor_advice() or ''}The sandbox needs bubblewrap 0.8, Python 3.11 and"
            f" OpenSSL 3 or later ({INSTALL}), libseccomp, and user namespaces for ordinary users."
            " Most containers forbid those, so use a virtual machine."
        )
    return None


SANDBOX = SandboxBackend(start=Bubblewrap, problem=sandbox_problem)


def _bubblewrap_path() -> str | None:
    return shutil.which(str(OWN_BUBBLEWRAP)) or shutil.which("bwrap")


def _environment(layout: Layout) -> dict[str, str]:
    return _ENVIRONMENT | {
        "PATH": ":".join([f"{layout.home}/.local/bin", *SYSTEM_PATH]),
        "HOME": layout.home,
        "PWD": layout.project,
        "USER": layout.user,
        "LOGNAME": layout.user,
    }


@cache
def _sources() -> str:
    folder = Path(__file__).with_name("inside")
    return json.dumps(
        [
            (f"{__package__}.inside.{name}", (folder / f"{name}.py").read_text(encoding="utf-8"))
            for name in (*_MODULES, "supervisor")
        ]
    )


def _output(answer: Mapping[str, Any]) -> Output:
    return Output(answer["text"], answer["status"], answer["limit"])


def _entry(found: Mapping[str, Any]) -> PathEntry:
    tables = None
    if found["tables"] is not None:
        tables = {
            name: DatabaseTable(tuple(columns), tuple(map(tuple, rows)))
            for name, (columns, rows) in found["tables"].items()
        }
    return PathEntry(found["kind"], found["mode"], _decompress(found["data"]), tables)


def _request(found: dict[str, Any]) -> NetworkRequest:
    return NetworkRequest(**found)._replace(content=_decompress(found["content"]))


def _gateway_request(event: Mapping[str, Any]) -> GatewayRequest:
    first, *lines = str(event["head"]).split("\n")
    method, path, *_ = [*first.split(), "", ""]
    parts = (line.partition(":") for line in lines)
    headers = {name.lower(): value.strip() for name, _, value in parts}
    return GatewayRequest(event["number"], method, path, headers, _decompress(event["body"]))


def _decompress(text: str) -> bytes:
    return zlib.decompress(b64decode(text))
