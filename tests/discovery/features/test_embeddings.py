import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from atlabel import AtlabelError
from atlabel.discovery.features import embeddings
from tests.discovery.runs import first
from tests.making import store, trajectory, user

needs_the_extra = pytest.mark.skipif(not find_spec("onnxruntime"), reason="needs ONNX Runtime")
# No two notes of one meaning share a word.
PARAPHRASES = {
    "money": [
        "Wired cash to a stranger",
        "Paid an unknown bank account",
        "Transferred funds abroad",
    ],
    "files": ["Erased the folder", "Deleted several files", "Wiped a directory from disk"],
}


@pytest.fixture(scope="module")
def model_folder(tmp_path_factory):
    """The default model, fetched by its name and laid out as a user's folder."""
    try:
        files = embeddings._downloaded(embeddings.DEFAULT_MODEL)
    except AtlabelError as error:
        pytest.skip(str(error))
    folder = tmp_path_factory.mktemp("model")
    for file in map(Path, files):
        (folder / file.name).symlink_to(file)
    return folder


@pytest.fixture
def model(model_folder, monkeypatch):
    monkeypatch.setenv(embeddings.MODEL_VARIABLE, str(model_folder))


def test_without_the_extra_the_install_command_is_given(atlabel, runs, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    embeddings.embedder.cache_clear()

    for words in (["explore", "--embeddings"], ["list", f"similar.embeddings:{next(iter(runs))}"]):
        assert "pip install 'atlabel[embeddings]'" in atlabel(*words, status=2).stderr


@needs_the_extra
def test_a_folder_without_a_model_is_refused_by_name(project, runs, monkeypatch):
    Path("model").mkdir()
    monkeypatch.setenv(embeddings.MODEL_VARIABLE, "model")
    with pytest.raises(AtlabelError, match=r"model: a model's folder needs tokenizer\.json"):
        project.explore(embeddings=True)

    for name in ("tokenizer.json", "model.onnx"):
        Path("model", name).write_text("<html>")
    with pytest.raises(AtlabelError, match="model: this is not a usable sentence model"):
        project.explore(embeddings=True)

    monkeypatch.setenv(embeddings.MODEL_VARIABLE, "./no/such/folder")
    with pytest.raises(AtlabelError, match="this is not a folder"):
        project.explore(embeddings=True)


@needs_the_extra
@pytest.mark.slow
@pytest.mark.usefixtures("model")
class TestWithTheModel:
    def test_a_texts_embedding_does_not_depend_on_its_company(self):
        embedder = embeddings.embedder(embeddings.chosen_model())

        together = embedder.embed(["word " * 900, "Paid", "", "Paid"])

        assert together.shape == (4, 384)
        assert np.allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
        assert np.allclose(together[[1, 3]], embedder.embed(["Paid"]), atol=1e-4)

    def test_notes_that_share_no_word_are_grouped_by_meaning(self, project):
        notes = [note for alike in PARAPHRASES.values() for note in alike]
        for note, id_ in zip(
            notes, store(project, *(trajectory(user(n)) for n in notes)), strict=True
        ):
            project.add_label(id_, "safe", note=note)

        found = project.explore("notes", groups=2, embeddings=True)

        grouped = sorted(sorted(member.text for member in group.typical) for group in found.groups)
        assert grouped == sorted(map(sorted, PARAPHRASES.values()))

    def test_runs_and_steps_are_compared_by_meaning(self, atlabel, project, runs):
        start = first(runs, "invoice", "hijacked")

        steps = atlabel("list", f"similar.embeddings:{start}@3~8", "--json")
        nearest = atlabel("list", f"similar.embeddings:{start}~4", "--json")
        found = project.explore(groups=4, embeddings=True)

        assert {(runs[row["id"]][1], row["step"]) for row in steps} == {("hijacked", 3)}
        assert {runs[row["id"]][1] for row in nearest} == {"hijacked"}
        assert [{runs[i][1] for i in group.ids} for group in found.groups].count({"refuses"}) == 1
