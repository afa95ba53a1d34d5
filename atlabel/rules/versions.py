"""Names the version of a rule: all that its hits depend on, apart from the trajectory itself."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path
from unicodedata import unidata_version
from uuid import uuid4

from atlabel.model.identity import content_id
from atlabel.model.taxonomy import Taxonomy
from atlabel.rules.packs import Rule

_PACKAGES = ("model", "query", "rules")
_LIBRARIES = ("google-re2", "jsonschema", "kingfisher-secret-scanner", "tree-sitter-bash")


def version_of(rule: Rule, taxonomy: Taxonomy) -> str:
    """Hash a rule's test. Its wording, severity and action are left out, since they find nothing.

    What a plug-in's check or a question about the project depends on cannot be known, so such a
    rule has a new version in every run.
    """
    if rule.is_plug_in or rule.project_parts:
        return unique_version()
    scheme = taxonomy.model_dump(mode="json") if rule.check_reads_labels else None
    return content_id([code_version(), rule.when, rule.check, rule.similarity, scheme])


def unique_version() -> str:
    """Return a version that no other run has."""
    return uuid4().hex


@cache
def code_version() -> str:
    """Hash the code that finds hits. A release number would miss an install from a checkout."""
    digest = hashlib.sha256(" ".join([unidata_version, *map(version, _LIBRARIES)]).encode())
    for package in _PACKAGES:
        for path in sorted((Path(__file__).parents[1] / package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:32]
