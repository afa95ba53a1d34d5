import pytest
import yaml

from atlabel.llm.settings_file import settings_path


@pytest.fixture
def name_models():
    """Writes the settings file, from text or from each model's settings."""

    def write(text=None, **models):
        settings_path().parent.mkdir(parents=True, exist_ok=True)
        settings_path().write_text(text or yaml.safe_dump({"models": models}))

    return write
