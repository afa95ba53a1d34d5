"""The project as the commands and the app have it."""

from atlabel.project import Project
from atlabel.project.governing import Governing
from atlabel.project.seating import Seating
from atlabel.project.tidying import Tidying


class FullProject(Project, Seating, Governing, Tidying):
    """What it adds to `Project` is not public, and so is free to change."""
