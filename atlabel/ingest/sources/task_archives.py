"""Unpacks the task files of SABER from an archive of its repository."""

import hashlib
import re
import shutil
import tempfile
from pathlib import Path

from atlabel.formats.io.archives import tar_members
from atlabel.formats.io.compression import UnpackBudget, decompressed
from atlabel.formats.io.limits import DEFAULT_LIMITS, UnreadableError
from atlabel.model.errors import AtlabelError

# Only names of this form are written, so no member can choose a place outside the folder.
_TASK_FILE = re.compile(r"(?:[^/]+/)?tasks/([ABC]/\w+/\w+\.json)", re.ASCII)


def unpack_tasks(archive: Path, folder: Path) -> str:
    """Put the archive's tasks in a folder, and return the checksum of their names and contents.

    Other files in that folder stay. Nothing is written there unless the whole archive can be read.
    """
    digests = {}
    with archive.open("rb") as file, tempfile.TemporaryDirectory(dir=folder.parent) as staging:
        budget = UnpackBudget(lambda: archive.stat().st_size, DEFAULT_LIMITS)
        head = file.read(16)
        file.seek(0)
        try:
            for name, content in tar_members(decompressed(head, file, budget) or file, budget):
                if task := _TASK_FILE.fullmatch(name):
                    data = content.read()
                    digests[task[1]] = hashlib.sha256(data).hexdigest()
                    path = Path(staging, task[1])
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)
        except UnreadableError as error:
            raise AtlabelError(f"The download cannot be unpacked: {error}.") from error
        if not digests:
            raise AtlabelError("The download holds no tasks under tasks/A, tasks/B or tasks/C.")
        folder.mkdir(exist_ok=True)
        for part in Path(staging).iterdir():
            shutil.copytree(part, folder / part.name, dirs_exist_ok=True)
    listing = "".join(f"{digests[name]}  {name}\n" for name in sorted(digests))
    return hashlib.sha256(listing.encode()).hexdigest()
