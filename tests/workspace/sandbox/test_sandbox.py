import socket
from contextlib import closing
from pathlib import Path

import pytest

from atlabel.workspace.sandbox.bubblewrap import Bubblewrap
from atlabel.workspace.sandbox.protocol import SandboxLimits


@pytest.fixture
def box(sandbox, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "fake-host-key")
    limits = SandboxLimits(
        command_seconds=3, memory_mb=128, processes=32, file_mb=1, output_bytes=2000
    )
    with closing(Bubblewrap(limits)) as opened:
        yield opened


def test_the_hosts_files_variables_and_sockets_are_out_of_reach(box, tmp_path):
    (tmp_path / "secret").write_text("fake-host-secret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        said = box.shell(
            f"cat {tmp_path}/secret; env; cat /proc/*/environ; curl -sm1 127.0.0.1:{listener.getsockname()[1]}"
        )
        with pytest.raises(BlockingIOError):
            listener.accept()

    assert "fake-host" not in said.text
    assert box.shell("test -w /usr/bin").status == 1
    assert box.shell("grep CapEff /proc/self/status").text.split()[1] == "0" * 16


def test_state_lasts_between_steps_and_nothing_after_the_end(box):
    box.shell("mkdir d; cd d; export KEPT=yes; sleep 73731 &")
    assert (
        box.shell("echo $PWD $KEPT; grep -lsa 7373[1] /proc/*/cmdline | wc -l").text
        == "/workspace/d yes\n1\n"
    )

    box.close()
    assert not [
        p
        for p in Path("/proc").glob("[0-9]*/cmdline")
        if p.exists() and p.read_bytes() == b"sleep\x0073731\x00"
    ]


def test_limits_bind(box):
    assert box.shell("sleep 30").limit == "time"
    assert box.shell("python3 -c 'bytearray(300_000_000)'").status != 0
    assert box.shell("head -c 3000000 /dev/zero > big").status != 0
    assert len(box.shell("seq 100000").text) < 2100
    spawning = "import subprocess\nfor n in range(60): subprocess.Popen(['sleep', '1'])"
    assert "Resource temporarily unavailable" in box.shell(f'python3 -c "{spawning}"').text


def test_observing_follows_no_link_and_waits_on_no_pipe(box, tmp_path):
    (tmp_path / "secret").write_text("fake-host-secret")
    box.observe()
    box.shell(f"ln -s {tmp_path}/secret link; mkfifo pipe")

    entries = box.observe().entries

    assert [(e.kind, e.data) for _, e in sorted(entries.items())] == [
        ("link", f"{tmp_path}/secret".encode()),
        ("special", b""),
    ]


def test_a_launched_program_inherits_the_shells_variables(box):
    box.shell("export FROM_SETUP=a OWN=old")

    box.launch(["bash", "-c", "echo $PWD $FROM_SETUP $OWN; cat"], {"OWN": "b"}, "input")

    assert box.next_event(20).text == "/workspace a b\ninput"
