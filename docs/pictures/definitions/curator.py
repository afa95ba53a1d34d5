"""The pictures in the curator's guide."""

import re
from pathlib import Path

from docs.pictures.picture import FOLDER, Picture


def save_the_recipe(project):
    """Save the recipe that the guide shows."""
    guide = (FOLDER.parent / "guides" / "curator.md").read_text()
    [recipe] = re.findall(r"```yaml\n(.*?)```", guide, re.DOTALL)
    Path("recipe.yaml").write_text(recipe)


PICTURES = [
    Picture("filter", size=(100, 24), keys=":Filter<enter><enter>", expect=["kept", "precision"]),
    Picture("coverage", size=(100, 20), keys=":Coverage<enter>", expect=["cells are empty"]),
    Picture(
        "release",
        size=(100, 24),
        prepare=save_the_recipe,
        keys="H:Release<enter><tab><tab><tab><tab>recipe.yaml<ctrl+r>",
        expect=["Would write", "It would pass its gates."],
    ),
]
