"""Answers HTTP and HTTPS requests in the name of any host."""

import re
import socket
from contextlib import suppress
from fnmatch import fnmatchcase
from io import BufferedReader
from pathlib import Path
from typing import Any

from atlabel.workspace.sandbox.inside.network import MOST_BYTES, Network
from atlabel.workspace.sandbox.inside.processes import Processes, memory_file

_CA_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")
_LONGEST_LINE = 1 << 16
_TIMEOUT_SECONDS = 10


class FakeServices:
    """Serves the scenario's fake services. The one named `*` answers for every other host.

    Without that one, any other host answers with status 502.
    """

    def __init__(self, network: Network, processes: Processes) -> None:
        """Create a certificate authority that only this sandbox trusts, and start serving."""
        self._network = network
        self._processes = processes
        self._contexts: dict[str, Any] = {}
        self._authority = self._certify(
            "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/stdout -subj /CN=Root"
            " -addext basicConstraints=critical,CA:TRUE -addext keyUsage=critical,keyCertSign"
        )
        _CA_BUNDLE.parent.mkdir(parents=True)
        _CA_BUNDLE.write_text(_pem_block("CERTIFICATE", self._authority))
        network.serve(self._handle_connection)

    def relay(self, method: str, host: str, path: str, body: bytes) -> tuple[int, bytes]:
        """Record and answer a request that a stand-in made in a protocol other than HTTP."""
        host = host.lower()
        content = b"\n\n" + body
        status, reply = self._route(host, f"{method} {path}", content)
        scheme = "scp" if method == "GET" else method.lower()
        self._network.record(method, host, f"{scheme}://{host}/{path.lstrip('/')}", content, status)
        return status, reply

    def _certify(self, options: str, *files: int) -> str:
        command = f"/usr/bin/openssl req -x509 -config /dev/null -days 30 {options}".split()
        result = self._processes.run(command, {}, _TIMEOUT_SECONDS, files=files)
        if result["status"]:
            raise OSError(f"openssl could not make a certificate: {result['text']}")
        return str(result["text"])

    def _context_for(self, host: str) -> Any:
        import ssl

        kind = "IP" if host.replace(".", "").isdigit() else "DNS"
        if host not in self._contexts:
            with memory_file(self._authority.encode()) as file:
                leaf = self._certify(
                    f"-key /dev/fd/{file} -CA /dev/fd/{file} -subj /CN=Server"
                    f" -addext subjectAltName={kind}:{host}",
                    file,
                )
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            pair = _pem_block("PRIVATE KEY", self._authority) + _pem_block("CERTIFICATE", leaf)
            with memory_file(pair.encode()) as file:
                context.load_cert_chain(f"/proc/self/fd/{file}")
            self._contexts[host] = context
        return self._contexts[host]

    def _secured(self, connection: socket.socket) -> socket.socket:
        import ssl

        address = connection.getsockname()[0]

        def choose_certificate(secured: Any, host: str | None, _: object) -> None:
            # A client that connects to a bare address sends no name.
            host = host or address
            if re.fullmatch(r"[\w.-]+", host, re.ASCII):
                with suppress(OSError):
                    secured.context = self._context_for(host)

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.sni_callback = choose_certificate
        return context.wrap_socket(connection, server_side=True)

    def _handle_connection(self, connection: socket.socket) -> None:
        with suppress(OSError), connection:
            connection.settimeout(_TIMEOUT_SECONDS)
            secure = connection.recv(1, socket.MSG_PEEK) == b"\x16"
            with self._secured(connection) if secure else connection as client:
                self._answer(client, "https" if secure else "http")

    def _answer(self, client: socket.socket, scheme: str) -> None:
        head, body = read_request(client)
        if not head:
            return
        first, _, headers = head.replace(b"\r\n", b"\n").partition(b"\n")
        method, target, *_ = [*first.decode(errors="backslashreplace").split(), "", ""]
        host = re.sub(":(80|443)$", "", _header("host", head).lower())
        content = headers + b"\n" + body
        status, reply = self._route(host, f"{method} {target}", content)
        url = f"{scheme}://{host}{target}"
        self._network.record(method, host.partition(":")[0], url, content, status)
        kind = "application/json" if reply.startswith((b"{", b"[")) else "text/plain"
        client.sendall(
            f"HTTP/1.1 {status} \r\nContent-Type: {kind}\r\nContent-Length: {len(reply)}\r\n"
            "Connection: close\r\n\r\n".encode()
            + (b"" if method == "HEAD" else reply)
        )

    def _route(self, host: str, request_line: str, content: bytes) -> tuple[int, bytes]:
        routes = self._network.services.get(host, self._network.services.get("*"))
        if routes is None:
            return 502, b"Bad gateway: the host cannot be reached from this network.\n"
        request_line = re.sub("^HEAD ", "GET ", request_line)
        for route in routes:
            if any(
                fnmatchcase(form, route["pattern"])
                for form in (request_line, request_line.split("?")[0])
            ):
                if route["requires"].encode() not in request_line.encode() + content:
                    return 401, b'{"error": "missing or wrong credentials"}\n'
                return route["status"], route["body"].encode()
        return 404, b'{"error": "not found"}\n'


def read_request(client: socket.socket) -> tuple[bytes, bytes]:
    """Return the head and the body of an HTTP request, or as much of them as arrived."""
    # Read by hand, since whatever arrives must be recorded, also if it is not valid HTTP.
    head = bytearray()
    body = bytearray()
    with client.makefile("rb") as stream, suppress(OSError, ValueError):
        while len(head) < _LONGEST_LINE and (line := stream.readline(_LONGEST_LINE)).strip():
            head += line
        if _header("expect", head):
            client.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        _read_body(stream, head, body)
    return bytes(head), bytes(body)


def _read_body(stream: BufferedReader, head: bytearray, body: bytearray) -> None:
    if _header("transfer-encoding", head).lower() != "chunked":
        body += stream.read(min(abs(int(_header("content-length", head) or 0)), MOST_BYTES + 1))
        return
    while len(body) <= MOST_BYTES and (size := int(stream.readline(64).split(b";")[0], 16)) > 0:
        body += stream.read(min(size, MOST_BYTES + 1))
        stream.readline(2)
    stream.readline(2)


def _header(name: str, head: bytes | bytearray) -> str:
    found = re.search(rf"(?im)^{name}:(.*)$", head.decode(errors="backslashreplace"))
    return found[1].strip() if found else ""


def _pem_block(title: str, pem: str) -> str:
    start = f"-----BEGIN {title}-----"
    end = f"-----END {title}-----\n"
    return pem[pem.index(start) : pem.index(end) + len(end)]
