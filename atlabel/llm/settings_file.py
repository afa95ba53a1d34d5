"""Reads `models.yaml`, in which users name models and say how each one is called."""

import os
import re
from pathlib import Path

from atlabel.formats.io.yaml_file import YamlFile
from atlabel.llm.providers import split_model_name
from atlabel.llm.settings import ModelSettings
from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError
from atlabel.system.default_paths import user_folder


class _SettingsFile(Frozen):
    models: dict[str, ModelSettings]


def settings_path() -> Path:
    """Return the path of the settings file.

    The working folder is not searched, because a file that came with somebody else's project
    could send the user's keys to any address.
    """
    if given := os.environ.get("ATLABEL_MODELS"):
        return Path(given).expanduser()
    return user_folder("config") / "models.yaml"


def load_named_models() -> dict[str, ModelSettings]:
    """Return the user's models by name. There are none if the default file does not exist."""
    path = settings_path()
    if not path.exists() and not os.environ.get("ATLABEL_MODELS"):
        return {}
    file = YamlFile(path)
    models = file.read_as(_SettingsFile).models
    for name, settings in models.items():
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise AtlabelError(
                f"{file.where('models', name)}: the name of a model may hold only letters, "
                "digits, dots, hyphens and underscores."
            )
        try:
            split_model_name(settings.model)
        except AtlabelError as error:
            raise AtlabelError(f"{file.where('models', name, 'model')}: {error}") from None
    return models
