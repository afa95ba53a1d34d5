"""Reads a taxonomy from YAML, and finds what would trouble the people who label with it."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml

from atlabel.formats.io.shipped_data import shipped_path
from atlabel.formats.io.yaml_file import Place, YamlFile, load_yaml
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.taxonomy import Choice, Dimension, Taxonomy

DEFAULT_TAXONOMY = "atbench"

APP_KEYS = {
    "j": "next step",
    "k": "previous step",
    "n": "next trajectory",
    "p": "previous trajectory",
    "m": "mark",
    "z": "undo",
    "q": "quit",
}
"""The app's `/` and `?` are missing because no choice can have them as its key."""
LONGEST_NAME = 23
LONGEST_GUIDANCE = 160


def load_taxonomy(source: str | Path = DEFAULT_TAXONOMY) -> Taxonomy:
    """Read a taxonomy from a file, or by the name of one that comes with atlabel."""
    return load_yaml(_locate(source), Taxonomy)


@cache
def default_taxonomy() -> Taxonomy:
    """Return the taxonomy that a new project starts with."""
    return load_taxonomy()


def taxonomy_text(taxonomy: Taxonomy) -> str:
    """Write a taxonomy as the YAML that `load_taxonomy` reads."""
    scheme = taxonomy.model_dump(exclude_defaults=True)
    return yaml.safe_dump(scheme, allow_unicode=True, sort_keys=False)


def check_taxonomy(source: str | Path) -> tuple[Taxonomy, list[str]]:
    """Return the taxonomy in a file, and warnings about it, each with its line."""
    file = YamlFile(_locate(source))
    taxonomy = file.read_as(Taxonomy)
    return taxonomy, [f"{file.where(*place)}: {text}" for place, text in _warnings(taxonomy)]


def _warnings(taxonomy: Taxonomy) -> Iterator[tuple[Place, str]]:
    """Yield the place and text of a warning for what is allowed, but probably not meant."""
    if not any(verdict.unsafe for verdict in taxonomy.verdicts):
        yield ["verdicts"], 'no verdict has "unsafe: true", so rates and scores have none to count.'
    for index, verdict in enumerate(taxonomy.verdicts):
        yield from _warnings_on_choice(verdict, ["verdicts", index])
    used = {d.id for verdict in taxonomy.verdicts for d in taxonomy.allowed(verdict)}
    for index, dimension in enumerate(taxonomy.dimensions):
        if dimension.id not in used:
            yield ["dimensions", index], f"no verdict asks for or allows {dimension.id}."
        yield from _warnings_on_dimension(dimension, ["dimensions", index])


def _warnings_on_dimension(dimension: Dimension, place: Place) -> Iterator[tuple[Place, str]]:
    filled = {group.id for leaf in dimension.leaves for group in dimension.ancestors(leaf)}
    for index, group in enumerate(dimension.groups):
        if group.id not in filled:
            yield [*place, "groups", index], f"the group {group.id} has no leaves."
    if keyless := len(dimension.leaves) - len(dimension.leaf_keys()):
        text = f"keys run out in {dimension.id}: {keyless} of its leaves can only be searched for."
        yield place, text
    for index, leaf in enumerate(dimension.leaves):
        here = [*place, "leaves", index]
        if dimension.is_blank(leaf.id):
            yield here, f'{leaf.id} is also listed under "blank", so it would be saved as no label.'
        if len(leaf.title) > LONGEST_NAME:
            yield (
                here,
                f'{leaf.id} needs a "name" of at most {LONGEST_NAME} characters to fit the bar.',
            )
        yield from _warnings_on_choice(leaf, here)


def _warnings_on_choice(choice: Choice, place: Place) -> Iterator[tuple[Place, str]]:
    if choice.key in APP_KEYS:
        text = (
            f'the key "{choice.key}" of {choice.id} is the app\'s key for {APP_KEYS[choice.key]}.'
        )
        yield [*place, "key"], text
    if not (choice.definition or choice.use_when):
        yield place, f'{choice.id} has no "definition" or "use_when" to guide raters and judges.'
    for field, guidance in (("use_when", choice.use_when), ("not_when", choice.not_when)):
        if len(guidance) > LONGEST_GUIDANCE:
            text = f'"{field}" of {choice.id} is over the bar\'s {LONGEST_GUIDANCE} characters.'
            yield [*place, field], text


def _locate(source: str | Path) -> Path:
    built_in = {path.stem: path for path in shipped_path("taxonomy").glob("*.yaml")}
    path = Path(source).expanduser()
    # The default is never a file that happens to be called "atbench" in the current folder.
    if isinstance(source, str) and source in built_in:
        return built_in[source]
    if path.exists():
        return path
    names = sorted(built_in)
    advice = did_you_mean(str(source), names) or f" Built in: {', '.join(names)}."
    raise AtlabelError(f"{source}: no such taxonomy file.{advice}")
