"""A small lab taxonomy in numbered versions, and readers of what a project says."""

import tarfile
from pathlib import Path

import yaml

from tests.paths import STORED


def taxonomy_file(version, *, bad="bad", name="lab", **dimensions):
    """Write a taxonomy with the verdicts `ok` and `bad`, and return the file's name."""
    content = {
        "name": name,
        "version": version,
        "verdicts": [{"id": "ok"}, {"id": bad, "unsafe": True}],
        "dimensions": [
            {"id": dimension, "leaves": [{"id": leaf} for leaf in leaves]}
            for dimension, leaves in dimensions.items()
        ],
    }
    path = Path(f"{name}-{version}.yaml")
    path.write_text(yaml.safe_dump(content))
    return str(path)


def unpack_released_team(folder="."):
    """Unpack the projects, bundles and exports that `stored/make_team.py` had format 1 write."""
    with tarfile.open(STORED / "team-1.tar.gz") as archive:
        archive.extractall(folder, filter="data")


def human_labels(project):
    """Return each person's verdict and leaves that are in force, in the order of import."""
    return [(each.annotator, each.verdict, each.labels) for each in project.labels(kind="human")]


def warnings_of(report):
    return " ".join(report.warnings)
