"""The pictures of the home screen and the list."""

from docs.pictures.picture import Picture


def start_a_round(project):
    """Assign a round to three fictional raters."""
    project.assign("pilot", ["ana", "ben", "cy"], limit=28)


PICTURES = [
    Picture("home", size=(120, 24), prepare=start_a_round, keys="H", expect=["Round pilot"]),
    Picture(
        "list",
        size=(120, 26),
        keys="l/agent:test<enter>jmjmj",
        expect=["2 selected", "Match"],
    ),
]
