"""The public Python API: the class `Project`, whose methods each call a service.

The methods are kept in one file for each subject, named like the folder of `services/` that they
call. A parameter has the name of its field in the service's request, which
`from_arguments(locals())` relies on. Services are imported inside the methods, so that opening a
project stays quick.
"""

from pathlib import Path

from atlabel.project.curation import CurationMethods
from atlabel.project.generation import GenerationMethods
from atlabel.project.labels import LabelMethods
from atlabel.project.maintenance import MaintenanceMethods
from atlabel.project.measurement import MeasurementMethods
from atlabel.project.publishing import PublishingMethods
from atlabel.project.questions import QuestionMethods
from atlabel.project.teams import TeamMethods
from atlabel.project.trajectories import TrajectoryMethods
from atlabel.services.context import Context


class Project(
    TrajectoryMethods,
    LabelMethods,
    TeamMethods,
    CurationMethods,
    PublishingMethods,
    GenerationMethods,
    QuestionMethods,
    MeasurementMethods,
    MaintenanceMethods,
):
    """One project file, which holds trajectories and all the labels on them."""


def project_for(context: Context) -> Project:
    """Return a project that works through an existing context, and so has that context's role."""
    project = Project.__new__(Project)
    project.context = context
    project.path = Path(context.project_name) if context.is_locked else context.path
    return project
