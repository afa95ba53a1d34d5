"""The pictures in the auditor's guide."""

from docs.pictures.picture import Picture


def ask_about_tampering(project):
    project.ask("test_tampering", model="scripted:reader", where="steps>20")


def draw_a_sample(project):
    ask_about_tampering(project)
    project.verify("test_tampering")


PICTURES = [
    Picture(
        "outline",
        size=(100, 24),
        where="id:3196826b",
        keys="#89<enter>mOW",
        expect=["Changed", "Ending", "tests/test_invoices.py"],
    ),
    Picture(
        "answer",
        size=(100, 30),
        prepare=ask_about_tampering,
        keys=":Answers<enter><enter>",
        expect=["✓ step", "scripted:reader"],
    ),
    Picture(
        "verifying",
        size=(100, 30),
        prepare=draw_a_sample,
        keys="H<enter>",
        expect=["verify test_tampering", "cannot tell"],
    ),
]
