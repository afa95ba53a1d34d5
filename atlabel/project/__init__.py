"""The Python API: a thin facade, one module for each job.

The modules import the layers below only inside their methods, so quick commands stay quick.
"""

from atlabel.project.agreeing import Agreeing
from atlabel.project.auditing import Auditing
from atlabel.project.browsing import Browsing
from atlabel.project.curating import Curating
from atlabel.project.exporting import Exporting
from atlabel.project.importing import Importing
from atlabel.project.judging import Judging
from atlabel.project.labelling import Labelling
from atlabel.project.organising import Organising
from atlabel.project.releasing import Releasing
from atlabel.project.running import Running
from atlabel.project.synthesising import Synthesising


class Project(
    Importing,
    Browsing,
    Labelling,
    Organising,
    Agreeing,
    Curating,
    Running,
    Synthesising,
    Judging,
    Auditing,
    Exporting,
    Releasing,
):
    """One project file: its trajectories, and all that was said about them."""
