"""Runs nginx on loopback, with the configuration that the manual gives."""

import re
import shutil
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from tests.conftest import IN_CI
from tests.paths import DOCS
from tests.waiting import PATIENCE_SECONDS
from tests.web.serving import unused_port

MANUAL = DOCS / "browser.md"
TEMPORARY_FOLDERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def program(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not found:
        (pytest.fail if IN_CI else pytest.skip)(f"needs {name}")
    return found


class Proxy:
    """A proxy with TLS, which serves atlabel under a path prefix."""

    def __init__(self):
        self.folder = Path("nginx").resolve()
        self.port = unused_port()
        self.url = f"https://127.0.0.1:{self.port}/atlabel/"
        self.process = None

    def start(self, server):
        if not self.folder.exists():
            self._configure(server)
        words = [program("nginx"), "-p", self.folder, "-c", "nginx.conf", "-e", "error.log"]
        self.process = psutil.Popen(words)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.process.net_connections():
            assert self.process.poll() is None, self.logs()
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def logs(self):
        return "".join(path.read_text() for path in self.folder.glob("*.log"))

    def _configure(self, server):
        self.folder.mkdir()
        subprocess.run(
            [
                *(program("openssl"), "req", "-x509", "-nodes", "-subj", "/CN=127.0.0.1"),
                *("-newkey", "rsa:2048", "-keyout", "privkey.pem", "-out", "fullchain.pem"),
            ],
            cwd=self.folder,
            check=True,
            capture_output=True,
        )
        [site] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)
        site = (
            site.replace("listen 443", f"listen 127.0.0.1:{self.port}")
            .replace("/etc/ssl/example.org", str(self.folder))
            .replace(":8000/", f":{server.port}/")
        )
        folders = "".join(f"{name}_temp_path {name};" for name in TEMPORARY_FOLDERS)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; error_log error.log; events {}\n"
            f"http {{ access_log access.log; {folders}\n{site}}}"
        )
