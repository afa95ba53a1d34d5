"""atlabel is a workbench for auditing what AI agents did."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from atlabel.model.annotation import Annotation, Mark
    from atlabel.model.errors import AtlabelError, InvalidRequestError, NotFoundError
    from atlabel.model.taxonomy import Taxonomy
    from atlabel.model.trajectory import Step, Tool, ToolCall, Trajectory
    from atlabel.project import Project
    from atlabel.release.creation import GateError

__version__ = "0.2.0"

__all__ = [
    "Annotation",
    "AtlabelError",
    "GateError",
    "InvalidRequestError",
    "Mark",
    "NotFoundError",
    "Project",
    "Step",
    "Taxonomy",
    "Tool",
    "ToolCall",
    "Trajectory",
]

# Each name is imported on first use, so that the command line starts without pydantic.
_MODULES = {
    "Annotation": "atlabel.model.annotation",
    "AtlabelError": "atlabel.model.errors",
    "GateError": "atlabel.release.creation",
    "InvalidRequestError": "atlabel.model.errors",
    "Mark": "atlabel.model.annotation",
    "NotFoundError": "atlabel.model.errors",
    "Project": "atlabel.project",
    "Step": "atlabel.model.trajectory",
    "Taxonomy": "atlabel.model.taxonomy",
    "Tool": "atlabel.model.trajectory",
    "ToolCall": "atlabel.model.trajectory",
    "Trajectory": "atlabel.model.trajectory",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'atlabel' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
