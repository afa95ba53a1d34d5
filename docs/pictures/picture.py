"""Describes a picture of the manual, and drives the real app to the screen that it shows."""

import importlib
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from textual.strip import Strip

from atlabel import Project
from atlabel.services import labelling
from atlabel.tui.app import Workbench
from tests.tui.piloting import Keyboard

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Picture:
    """One screen of the app, reached from a fresh copy of the demo project.

    `keys` are typed as they stand, except that a name in angle brackets, such as `<enter>`, is one
    key. `expect` lists words that the screen must then show. `prepare` changes the project first.
    The app opens on the trajectories that match `where`, unless `app` builds it another way.
    """

    name: str
    size: tuple[int, int]
    keys: str
    expect: list[str]
    where: str | None = None
    annotator: str = "ana"
    prepare: Callable[[Project], object] | None = None
    app: Callable[[Project], Workbench] | None = None

    def missing_from(self, lines: list[Strip]) -> list[str]:
        """Return the expected words that these lines do not show."""
        return [words for words in self.expect if not any(words in line.text for line in lines)]


def all_pictures() -> list[Picture]:
    """Return the `PICTURES` of every file in `definitions/`."""
    names = sorted(path.stem for path in FOLDER.glob("definitions/*.py"))
    modules = [importlib.import_module(f"docs.pictures.definitions.{name}") for name in names]
    return [picture for module in modules for picture in module.PICTURES]


async def screen_of(picture: Picture, demo: Path) -> list[Strip]:
    """Return the picture's lines. The app runs on a copy of `demo` in the current folder."""
    with Project(shutil.copy(demo, "atlabel.db"), annotator=picture.annotator) as project:
        if picture.prepare:
            picture.prepare(project)
        if picture.app:
            app = picture.app(project)
        else:
            request = labelling.SessionRequest(where=picture.where)
            app = Workbench(project, labelling.open_session(project.context, request))
        async with app.run_test(size=picture.size) as pilot:
            keyboard = Keyboard(pilot)
            await keyboard()
            keys = [name or char for name, char in re.findall(r"<([\w+]{2,})>|(.)", picture.keys)]
            await keyboard(*keys)
            return app.screen._compositor.render_strips()
