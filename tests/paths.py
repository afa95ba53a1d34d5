"""The folders that tests read, so that no test depends on how deep its own file lies."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DOCS = ROOT / "docs"
PRODUCED = ROOT / "tests" / "formats" / "produced"
STORED = ROOT / "tests" / "stored"
