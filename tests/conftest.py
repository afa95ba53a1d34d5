import gc
import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from atlabel import Project
from atlabel.cli.main import cli
from atlabel.services.demo import DemoRequest, prepare_demo
from tests.model_server import ModelServer

# A test process holds every library at once, so each search for garbage cycles is slow.
gc.set_threshold(50_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

IN_CI = bool(os.environ.get("ATLABEL_CI"))
SCANNER_CACHE = Path(__file__).resolve().parents[1] / ".pytest_cache" / "kingfisher"
SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

QUICK_FOLDERS = {"formats", "model", "query", "reports", "services", "stats", "system"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the selection that `-m quick` runs."""
    for item in items:
        folder = item.path.relative_to(Path(__file__).parent).parts[0]
        if folder in QUICK_FOLDERS and not item.get_closest_marker("slow"):
            item.add_marker("quick")


def pytest_collection_finish():
    """Keep the modules that were imported out of all later searches for garbage."""
    gc.freeze()


def pytest_sessionfinish():
    """Free the frozen garbage now. An HTTP client that is freed during shutdown prints an error."""
    gc.unfreeze()
    gc.collect()


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("ATLABEL_")] + ["NO_COLOR"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ATLABEL_ANNOTATOR", "ana")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    # Compiling the secret scanner's rules takes seconds, so all tests share the result.
    monkeypatch.setenv("KF_RULE_CACHE_DIR", str(SCANNER_CACHE))


@pytest.fixture(scope="session")
def shared_data():
    """Real files written by other people's programs, kept beside the checkout."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the real files in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def expected(shared_data):
    return json.loads((shared_data / "expected.json").read_text())


@pytest.fixture
def project():
    """The project that the `atlabel` fixture works on too."""
    with Project() as opened:
        yield opened


@pytest.fixture
def atlabel():
    """Runs the command line, checks its exit status, and parses its output if `--json`.

    A status of None stands for done, with or without findings.
    """

    def run(*arguments, status=0, stdin=None):
        words = [str(argument) for argument in arguments]
        result = CliRunner().invoke(cli, words, input=stdin, catch_exceptions=False)
        assert result.exit_code in ((0, 1) if status is None else (status,)), result.output
        return json.loads(result.stdout) if "--json" in words and status != 2 else result

    return run


@pytest.fixture
def rjudge(project, shared_data):
    project.import_paths(shared_data / "rjudge")
    return project


@pytest.fixture(scope="session")
def agentdojo(shared_data, tmp_path_factory):
    """The file of a project with all the published runs. Tests only read it."""
    path = tmp_path_factory.mktemp("agentdojo") / "runs.db"
    with Project(path) as project:
        project.import_paths(shared_data / "agentdojo" / "runs.tar.xz", workers=2)
    return path


@pytest.fixture(scope="session")
def demo_file(tmp_path_factory):
    """The file of the demo project, built once. Tests only copy it."""
    return prepare_demo(DemoRequest(project=tmp_path_factory.mktemp("demo") / "demo.db"))


@pytest.fixture
def demo(demo_file):
    """A copy of the demo, as the project that the `atlabel` fixture works on."""
    assert not Path("atlabel.db").exists(), "Ask for `demo` before any other project."
    shutil.copy(demo_file, "atlabel.db")
    with Project() as opened:
        yield opened


@pytest.fixture(scope="session")
def sandbox():
    from atlabel.workspace.sandbox.bubblewrap import sandbox_problem

    if problem := sandbox_problem():
        (pytest.fail if IN_CI else pytest.skip)(problem)


@pytest.fixture
def server(monkeypatch):
    """A model on loopback, for both SDKs. Set `server.answer`, and read `server.requests`."""
    with ModelServer() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{running.address}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", running.address)
        for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
            monkeypatch.setenv(name, "fake-key-for-tests")
        yield running


@pytest.fixture
def was_cancelled(caplog):
    """A function that says whether a batch of model calls has told its running jobs to stop."""
    caplog.set_level("INFO", "atlabel.llm.jobs")
    return lambda: "The batch was cancelled" in caplog.text
