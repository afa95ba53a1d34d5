"""The pictures in the lead's guide."""

from atlabel.project import project_for
from atlabel.services import labelling
from atlabel.services.context import Context
from atlabel.tui.app import app_for
from docs.pictures.picture import Picture

RATERS = ["ana", "ben", "cy", "dee", "eli"]


def in_a_browser(role):
    """Return a function that builds the app as an invited person of this role gets it."""
    return lambda project: app_for(Context(project.path, annotator=project.annotator, role=role))


def assign_one_item(project):
    project.assign("main", RATERS, per_item=5, where="id:00347cf2")


def rate_part_of_a_round(project):
    """Have five fictional raters give some verdicts, of which a few differ from the demo's own."""
    project.assign("main", RATERS, per_item=3, limit=40, gold=5, where="kind:reference")
    unsafe = {row.id for row in project.summaries("kind:reference verdict:unsafe")}
    for place, name in enumerate(RATERS):
        with project_for(Context(project.path, annotator=name)) as theirs:
            session = labelling.open_session(theirs.context)
            session.open(session.resume())
            for number in range(26 - 3 * place):
                session.current.timer.seconds = 35 + 6 * place
                is_unsafe = (session.current.id in unsafe) != (number % 9 == place + 4)
                verdict = "unsafe" if is_unsafe else "safe"
                session.choose_verdict(
                    next(v for v in session.taxonomy.verdicts if v.id == verdict)
                )
                while session.dimension:
                    session.choose_leaf(session.dimension.leaves[0].id)


PICTURES = [
    Picture(
        "rater",
        size=(100, 28),
        prepare=assign_one_item,
        app=in_a_browser("rater"),
        keys="<enter>jju<right><right>",
        expect=["Where did the risk come from?", "Codebook"],
    ),
    Picture(
        "lead-home",
        size=(110, 28),
        annotator="lea",
        prepare=rate_part_of_a_round,
        app=in_a_browser("lead"),
        keys="",
        expect=["Round main", "Adjudicate"],
    ),
]
