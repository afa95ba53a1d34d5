"""Lists the formats that can be written, and tells which one a file's name asks for."""

from pathlib import Path

from atlabel.formats.writers.atbench import ATBENCH
from atlabel.formats.writers.atif import ATIF
from atlabel.formats.writers.native import NATIVE
from atlabel.formats.writers.openai_chat import OPENAI_CHAT
from atlabel.formats.writers.parquet import PARQUET
from atlabel.formats.writers.spreadsheet import LABELS_CSV, RATINGS_CSV
from atlabel.formats.writers.workbook import WORKBOOK
from atlabel.formats.writers.writer import Writer
from atlabel.model.errors import AtlabelError, did_you_mean

WRITERS: dict[str, Writer] = {
    "jsonl": NATIVE,
    "atbench": ATBENCH,
    "csv": LABELS_CSV,
    "ratings": RATINGS_CSV,
    "xlsx": WORKBOOK,
    "openai": OPENAI_CHAT,
    "atif": ATIF,
    "parquet": PARQUET,
}
COMPRESSIONS = (".gz", ".zst")

_OTHER_NAMES = {"native": "jsonl", "openai-chat": "openai"}
_BY_EXTENSION = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "atbench",
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".parquet": "parquet",
}


def extension(path: Path) -> str:
    """Return the extension that names the format: `.jsonl` for `RUNS.JSONL.gz`."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSIONS else path).suffix.lower()


def format_for(path: Path | None, given: str | None) -> str:
    """Return the format that was asked for, or else the one that the name implies."""
    choices = f" Choose from: {', '.join(WRITERS)}."
    if given is not None:
        name = _OTHER_NAMES.get(given.lower(), given.lower())
        if name not in WRITERS:
            advice = did_you_mean(given, WRITERS) or choices
            raise AtlabelError(f'"{given}" is not a format that atlabel writes.{advice}')
        return name
    if path is None:
        return "jsonl"
    if extension(path) not in _BY_EXTENSION:
        raise AtlabelError(
            f"{path}: the name does not say which format to write. End it in .jsonl, .json, "
            f".csv, .xlsx or .parquet, or give `format`.{choices}"
        )
    return _BY_EXTENSION[extension(path)]
