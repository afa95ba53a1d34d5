"""Lists the public datasets that atlabel knows, and downloads them from their publishers."""

import hashlib
import os
import tempfile
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import Field, RootModel

from atlabel.formats.io.shipped_data import shipped_path
from atlabel.formats.io.yaml_file import load_yaml
from atlabel.ingest.sources.task_archives import unpack_tasks
from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.progress import advance
from atlabel.system.atomic_files import atomic_file
from atlabel.system.default_paths import user_folder

_TIMEOUT_SECONDS = 60
_MAX_DOWNLOAD_SIZE = 1 << 32


class PublicSet(Frozen):
    """One entry of the registry of public datasets."""

    title: str
    url: str = Field(pattern=r"^https?://")
    licence: str
    citation: str
    revision: str | None = None
    size: int | None = None
    sha256: str | None = None
    holds: Literal["trajectories", "tasks"] = "trajectories"
    """Trajectories are imported. Tasks come in an archive, and are unpacked for `atlabel run`."""
    tasks_sha256: str | None = None
    """The checksum of the unpacked tasks, which does not depend on how the archive was made."""

    @property
    def credit(self) -> str:
        """The licence and the citation, as one line."""
        return f"{self.licence}. {self.citation}"


class Download(NamedTuple):
    """A dataset on disk: its name in the registry, and its file or its folder of tasks."""

    name: str
    path: Path
    warning: str | None = None


def public_sets(registry: str | Path | None = None) -> dict[str, PublicSet]:
    """Return the datasets in a registry file by name. The default is the shipped registry."""
    return load_yaml(
        registry or shipped_path("datasets", "registry.yaml"), RootModel[dict[str, PublicSet]]
    ).root


def fetch(
    name: str,
    folder: Path | None = None,
    registry: str | Path | None = None,
) -> Download:
    """Download a dataset, and say where it is.

    A file that is already there with the right checksum is not downloaded again.
    """
    known = public_sets(registry)
    listed_name = next(
        (key for key in known if key.replace("-", "") == name.lower().replace("-", "")), None
    )
    if listed_name is None:
        raise AtlabelError(
            f'There is no public set "{name}".{did_you_mean(name, known)} There are: {", ".join(known)}.'
        )
    entry = known[listed_name]
    folder = folder or user_folder("cache") / "datasets"
    if entry.holds == "tasks":
        return _fetch_tasks(listed_name, entry, folder / Path(listed_name).name)
    path = folder / f"{Path(listed_name).name}{Path(urlsplit(entry.url).path).suffix}"
    if not (path.is_file() and entry.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()):
        _download(entry, path)
    return Download(listed_name, path)


def _fetch_tasks(name: str, entry: PublicSet, folder: Path) -> Download:
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "archive")
        _download(entry, archive)
        folder.parent.mkdir(parents=True, exist_ok=True)
        checksum = unpack_tasks(archive, folder)
    if entry.tasks_sha256 in (None, checksum):
        return Download(name, folder)
    return Download(
        name,
        folder,
        "These tasks differ from the ones on record, so results may not compare with published ones.",
    )


def _download(entry: PublicSet, path: Path) -> None:
    from http.client import HTTPException
    from urllib.request import urlopen

    url = entry.url.replace(
        "https://huggingface.co", os.environ.get("HF_ENDPOINT") or "https://huggingface.co", 1
    )
    digest = hashlib.sha256()
    size = 0
    with atomic_file(path) as file:
        try:
            with urlopen(url, timeout=_TIMEOUT_SECONDS) as response:
                expected_size = entry.size or int(response.headers.get("Content-Length") or 0)
                while (block := response.read(1 << 18)) and size <= (
                    expected_size or _MAX_DOWNLOAD_SIZE
                ):
                    size += file.write(block)
                    digest.update(block)
                    advance("Downloading", size, expected_size)
        except (OSError, HTTPException, ValueError) as error:
            cause = error if hasattr(error, "code") else getattr(error, "reason", error)
            command = "run" if entry.holds == "tasks" else "import"
            raise AtlabelError(
                f"{url}: it could not be fetched ({cause}). Download it yourself, then `atlabel "
                f"{command}` it."
            ) from error
        if expected_size and size != expected_size:
            raise AtlabelError(
                f"{url}: {size:,} bytes came, where {expected_size:,} were expected. Nothing was kept."
            )
        if entry.sha256 and digest.hexdigest() != entry.sha256:
            raise AtlabelError(f"{url}: its checksum is not the one on record. Nothing was kept.")
