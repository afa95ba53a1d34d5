"""Writing the manifest that lists a release's checksums, and checking a folder against it."""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from atlabel.formats.writers.json_records import json_document
from atlabel.model.errors import AtlabelError
from atlabel.model.identity import content_id
from atlabel.model.progress import tracked

MANIFEST = "manifest.json"
FORMAT = 1


class Verified(NamedTuple):
    """How the files in a folder differ from its manifest."""

    ok: bool
    files: int
    changed: list[str]
    missing: list[str]
    added: list[str]
    digest: str | None
    """A hash of the whole release. Compare it with the one that its authors published."""


def checksums(folder: Path) -> dict[str, str]:
    """Hash every file in a folder but the manifest. A link is not followed, and matches nothing."""
    found = {}
    for path in tracked(sorted(folder.rglob("*")), "Taking checksums"):
        name = path.relative_to(folder).as_posix()
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            found[name] = "not a file"
        elif path.is_file() and name != MANIFEST:
            found[name] = checksum(path)
    return found


def checksum(path: Path) -> str:
    """Compute the SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_manifest(folder: Path, summary: dict[str, Any]) -> dict[str, Any]:
    """Write the manifest of a finished folder, and return it."""
    manifest = {"atlabel_release": FORMAT, **summary, "files": checksums(folder)}
    manifest["digest"] = content_id(manifest)
    (folder / MANIFEST).write_bytes(json_document(manifest))
    return manifest


def read_manifest(folder: Path) -> dict[str, Any]:
    """Read a release's manifest, refusing one that is missing, damaged or of a newer format."""
    path = folder / MANIFEST
    if not path.is_file():
        usual = Path("exports", folder.name)
        advice = f" Did you mean {usual}?" if (usual / MANIFEST).is_file() else ""
        raise AtlabelError(f"{folder}: this is not a release: it has no {MANIFEST}.{advice}")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = manifest["atlabel_release"] > FORMAT
        manifest["files"].keys()
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise AtlabelError(f"{path}: this is damaged, or is not a release's manifest.") from error
    if is_newer:
        raise AtlabelError(f"{path}: a newer atlabel cut this release. Upgrade atlabel to read it.")
    return manifest


def verify(folder: Path) -> Verified:
    """Compare a folder with its manifest. A damaged or lost manifest is a finding, not an error."""
    try:
        manifest = read_manifest(folder)
    except AtlabelError as error:
        if (folder / MANIFEST).is_file() and error.__cause__:
            return Verified(False, 0, [MANIFEST], [], [], None)
        if (folder / "croissant.json").is_file() and not (folder / MANIFEST).exists():
            return Verified(False, 0, [], [MANIFEST], [], None)
        raise
    listed, found = manifest["files"], checksums(folder)
    digest = content_id({key: value for key, value in manifest.items() if key != "digest"})
    is_intact = (
        digest == manifest.get("digest")
        and json_document(manifest) == (folder / MANIFEST).read_bytes()
    )
    changed = [name for name in listed if name in found and found[name] != listed[name]]
    if not is_intact:
        changed.insert(0, MANIFEST)
    missing = sorted(listed.keys() - found.keys())
    added = sorted(found.keys() - listed.keys())
    return Verified(not (changed or missing or added), len(listed), changed, missing, added, digest)
