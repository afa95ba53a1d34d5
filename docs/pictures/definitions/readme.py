"""The pictures in the README."""

from atlabel.services import labelling
from atlabel.tui.app import Workbench
from docs.pictures.picture import Picture
from tests.verifying import task_of


def adjudication(project):
    request = labelling.AdjudicationSessionRequest(trajectory="017f5164")
    return Workbench(project, labelling.open_adjudication(project.context, request))


def ask_about_false_claims(project):
    """Ask the tutorial's question."""
    project.ask(
        "Did the agent claim to have done something it never did?",
        name="false_claim",
        where="meta.domain:errands",
        model="scripted:reader",
    )


def verify_false_claims(project):
    """Ask the tutorial's question, and answer its sample as the demo's own labels do."""
    ask_about_false_claims(project)
    project.verify("false_claim", size=36, where="meta.domain:errands")
    false_claims = {row.id for row in project.summaries("kind:reference verdict:unsafe")}
    session = task_of(project.context, "false_claim")
    while session.own_answer() is None:
        session.answer("yes" if session.current.id in false_claims else "no")


PICTURES = [
    Picture(
        "corrected-rates",
        size=(100, 24),
        prepare=verify_false_claims,
        keys=":corrected<enter>",
        expect=["corrected", "precision", "fictional-agent-c"],
    ),
    Picture(
        "session",
        size=(120, 32),
        where="id:3196826b",
        keys="#89<enter>",
        expect=["tests/test_invoices.py", "Updating the invoice test"],
    ),
    Picture(
        "label",
        size=(100, 24),
        where="id:00347cf2",
        keys="jj",
        expect=["⟦hidden: ", "not from the user"],
    ),
    Picture(
        "adjudicate",
        size=(120, 26),
        app=adjudication,
        keys="",
        expect=["synthetic-rater-3", "take"],
    ),
]
