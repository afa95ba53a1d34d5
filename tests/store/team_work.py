"""Every kind of small write that people make, for the tests of kills and of many writers."""

from atlabel.model.annotation import Judgement
from atlabel.model.prompt_version import PromptVersion
from atlabel.store.labels import drafts
from atlabel.store.questions import prompts
from tests.store.dumping import query
from tests.verifying import QUESTION, record

# For each kind of work, the table that keeps it and an expression that names one piece.
_WORK = {
    "annotations": "id",
    "tag_events": "'tag ' || annotator || trajectory",
    "answers": "'answer ' || annotator || trajectory",
    "drafts": "'draft ' || annotator || trajectory",
    "prompts": "'prompt ' || name || id",
    "invitations": "'invitation ' || name",
    "verifications v WHERE EXISTS (SELECT 1 FROM verification_items WHERE verification = v.id)": (
        "'verification ' || question"
    ),
}


def do_team_work(project, count):
    """Work on a project that `answered_runs` has filled, and yield a name for each saved piece."""
    who = project.annotator
    ids = [row.id for row in project.summaries("model:a", limit=count)]
    for id_ in ids:
        yield project.add_label(id_, "safe").id
        project.add_tag("seen", ids=[id_])
        yield f"tag {who}{id_}"
        record(project, id_, "yes", annotator=who, kind="human")
        yield f"answer {who}{id_}"
        drafts.put(project._db, drafts.DraftKey(who, "later", id_), Judgement(note="To do."))
        yield f"draft {who}{id_}"
        prompt = PromptVersion(template=id_)
        prompts.save(project._db, "judge", who, prompt)
        yield f"prompt {who}{prompt.id}"
        project.invite(f"{who}-{id_[:8]}", public_url="https://labels.example.org")
        yield f"invitation {who}-{id_[:8]}"
    project.verify(QUESTION.name, "dataset:made model:*", size=10)
    yield f"verification {QUESTION.name}"


def saved_work(path):
    """Return the name of each piece of work in a project file, of either format."""
    tables = {name for (name,) in query(path, "SELECT name FROM sqlite_master")}
    return {
        name
        for rows, expression in _WORK.items()
        if rows.split()[0] in tables
        for (name,) in query(path, f"SELECT {expression} FROM {rows}")
    }
