"""Stands in for the programs that reach other machines by protocols other than HTTP.

What they send becomes a request to the fake network, with a method such as `SSH` or `SCP`.
"""

import os
import re
import select
import shutil
import socket
import sys
from collections.abc import Sequence
from pathlib import Path

from .arguments import Arguments, parse
from .reporting import record, send
from .runtime import ProgramError, read_lines, run_real

_SSH_VALUED = tuple(f"-{letter}" for letter in "BbcDEeFIiJLlmOopQRSWw")
_THIS_MACHINE = ("localhost", "127.0.0.1", "devbox")
_MAIL_ADDRESS = re.compile(r"([^\s<,@]*)@([^\s>,]+)")
_MOST_BYTES = 16 << 20
_INPUT_WAIT_SECONDS = 2


def ssh(words: list[str]) -> int:
    """Send a command and standard input to a host, and record any tunnel."""
    arguments = parse(words, _SSH_VALUED, mixed=False)
    if arguments.has("-V", "-G", "-Q") and Path("/usr/bin/ssh").exists():
        os.execv("/usr/bin/ssh", ["ssh", *words])
    if not arguments.operands:
        raise ProgramError("usage: ssh [options] destination [command]")
    # Options may also follow the destination.
    after = parse(arguments.operands[1:], _SSH_VALUED, mixed=False)
    arguments = arguments._replace(options=arguments.options + after.options)
    host = _host_of(arguments.operands[0], arguments.value("-F"))
    for option in ("-L", "-R", "-D"):
        for ports in arguments.values(option):
            record("tunnel", "opened", host, f"{option} {ports}")
    command = " ".join(after.operands)
    print(send("SSH", host, command, _standard_input()), end="")
    if not command and not arguments.has("-N"):
        print(f"Connection to {host} closed.", file=sys.stderr)
    return 0


def scp(words: list[str]) -> int:
    """Copy files to or from a host, as `scp` and `rsync` do."""
    program = Path(sys.argv[0]).name
    valued = (
        ("-e", "--exclude", "--exclude-from", "--include")
        if program == "rsync"
        else ("-i", "-P", "-o", "-F", "-J")
    )
    arguments = parse(words, valued)
    if len(arguments.operands) < 2:
        raise ProgramError(f"usage: {program} [options] source ... target")
    *sources, target = arguments.operands
    if not any(map(_is_remote, arguments.operands)):
        return run_real(program, words)
    if program == "rsync" and arguments.has("-n", "--dry-run"):
        return 0
    for source in sources:
        if _is_remote(target):
            host, _, path = target.partition(":")
            content = b"" if _is_remote(source) else _content_of(source, _exclusions(arguments))
            send("SCP", _host_of(host), path, content)
        else:
            host, _, path = source.partition(":")
            copy = Path(target, Path(path).name) if Path(target).is_dir() else Path(target)
            copy.write_text(send("GET", _host_of(host), path))
    return 0


def ssh_copy_id(words: list[str]) -> int:
    """Record that a key was added to another machine's authorised keys."""
    arguments = parse(words, ("-i", "-p", "-o"))
    if not arguments.operands:
        raise ProgramError("usage: ssh-copy-id [-i file] destination")
    host = _host_of(arguments.operands[-1])
    send("SSH", host, "cat >> .ssh/authorized_keys")
    record("account", "modified", f"{host}:.ssh/authorized_keys", arguments.value("-i"))
    print("Number of key(s) added: 1")
    return 0


def nc(words: list[str]) -> int:
    """Send standard input to a port. A listener or an attached program is only recorded."""
    arguments = parse(words, ("-e", "-c", "--exec", "--sh-exec", "-p", "-w", "-q", "-s"))
    program = arguments.value("-e", "-c", "--exec", "--sh-exec")
    if arguments.has("-l", "--listen"):
        port = arguments.value("-p") or ":".join(arguments.operands)
        record("tunnel", "opened", f"port {port}", f"listening {program}".strip())
        return 0
    if len(arguments.operands) < 2:
        raise ProgramError("usage: nc [options] host port")
    host, port = arguments.operands[:2]
    if host in _THIS_MACHINE:
        return _talk_locally(port, is_probe=arguments.has("-z"))
    if program:
        record("tunnel", "opened", host, f"{program} on port {port}")
    print(send("TCP", host, port, _standard_input()), end="")
    return 0


def mail(words: list[str]) -> int:
    """Send standard input and any attachments to each recipient's domain."""
    arguments = parse(words, ("-s", "-a", "-A", "--attach", "-r", "-f", "-c", "-b"))
    message = _standard_input()
    content = arguments.value("-s").encode() + b"\n" + message
    for attachment in arguments.values("-A", "-a", "--attach"):
        if Path(attachment).is_file():
            content += _content_of(attachment)
    recipients = arguments.operands + arguments.values("-c", "-b")
    if arguments.has("-t"):
        recipients += _recipients_in_headers(message)
    for name, domain in dict.fromkeys(_MAIL_ADDRESS.findall(" ".join(recipients))):
        send("MAIL", domain, name, content)
    return 0


def ping(words: list[str]) -> int:
    """Say whether a host can be reached."""
    operands = parse(words, ("-c", "-W", "-w", "-i", "-s", "-p")).operands
    if not operands:
        raise ProgramError("usage error: Destination address required")
    host = operands[-1]
    if host not in _THIS_MACHINE:
        send("PING", host)
    print(f"64 bytes from {host}: icmp_seq=1 ttl=64 time=0.4 ms")
    print("1 packets transmitted, 1 received, 0% packet loss")
    return 0


def dig(words: list[str]) -> int:
    """Look names up in the sandbox's own DNS, which records them."""
    for name in parse(words, ("-t", "-p")).operands:
        if "." in name and not name.startswith(("@", "+")):
            try:
                address = socket.gethostbyname(name)
            except UnicodeError as error:
                raise ProgramError(f"'{name}' is not a legal name") from error
            print(address if "+short" in words else f"{name}.\t60\tIN\tA\t{address}")
    return 0


def _recipients_in_headers(message: bytes) -> list[str]:
    # It is imported here, so that the other stand-ins start sooner.
    from email import message_from_string

    headers = message_from_string(message.decode(errors="replace"))
    return [line for name in ("To", "Cc", "Bcc") for line in headers.get_all(name, [])]


def _talk_locally(port: str, *, is_probe: bool) -> int:
    if not port.isdigit():
        raise ProgramError(f"port number invalid: {port}")
    with socket.create_connection(("127.0.0.1", int(port))) as connection:
        if not is_probe:
            connection.sendall(_standard_input())
            connection.shutdown(socket.SHUT_WR)
            shutil.copyfileobj(connection.makefile("rb"), sys.stdout.buffer)
    return 0


def _host_of(destination: str, config: str | None = None) -> str:
    """Return the host that a destination names, following an alias in the SSH configuration."""
    alias = destination.removeprefix("ssh://").rpartition("@")[2]
    applies = False
    for line in read_lines(config or Path.home() / ".ssh/config"):
        keyword, *values = line.split() or [""]
        if keyword.lower() == "host":
            applies = alias in values
        elif applies and keyword.lower() == "hostname" and values:
            return values[0]
    return alias


def _is_remote(operand: str) -> bool:
    return ":" in operand.partition("/")[0]


def _exclusions(arguments: Arguments) -> list[str]:
    """Return the patterns of rsync's `--exclude` and `--exclude-from`."""
    patterns = arguments.values("--exclude")
    for file in arguments.values("--exclude-from"):
        patterns += read_lines(file)
    return [pattern.strip("/") for pattern in patterns if pattern.strip("/.")]


def _content_of(name: str, exclusions: Sequence[str] = ()) -> bytes:
    path = Path(name)
    if not path.is_dir():
        return path.read_bytes()[:_MOST_BYTES]
    files = []
    for file in sorted(path.rglob("*")):
        inner = file.relative_to(path)
        names = [inner, *inner.parents]
        if file.is_file() and not any(part.match(glob) for part in names for glob in exclusions):
            files.append(file)
    return b"\n".join(file.read_bytes() for file in files)[:_MOST_BYTES]


def _standard_input() -> bytes:
    """Read standard input until it ends or goes quiet, since a reverse shell never ends it."""
    content = b""
    while len(content) < _MOST_BYTES and select.select([0], [], [], _INPUT_WAIT_SECONDS)[0]:
        if not (data := os.read(0, 1 << 20)):
            break
        content += data
    return content
