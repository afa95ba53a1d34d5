"""Reads questions from YAML files: those that come with atlabel, and a user's own."""

from functools import cache
from pathlib import Path

from pydantic import Field, RootModel

from atlabel.formats.io.shipped_data import shipped_path
from atlabel.formats.io.yaml_file import YamlFile
from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError
from atlabel.model.question import Question


class QuestionFile(Frozen):
    """A file of questions. A bare list of them is accepted too."""

    questions: list[Question] = Field(min_length=1)


def load_questions(path: str | Path) -> list[Question]:
    """Read the questions of one file, each of which must have a name of its own."""
    file = YamlFile(path)
    if file.is_list:
        questions = file.read_as(RootModel[list[Question]]).root
        place = []
    else:
        questions = file.read_as(QuestionFile).questions
        place = ["questions"]
    if not questions:
        raise AtlabelError(f"{path}: there is no question in this file.")
    names = [question.name for question in questions]
    for index, name in enumerate(names):
        if name in names[:index]:
            where = file.where(*place, index, "name")
            raise AtlabelError(f'{where}: an earlier question is also named "{name}".')
    return questions


@cache
def shipped_questions() -> dict[str, Question]:
    """Return the questions that come with atlabel, by name."""
    paths = sorted(shipped_path("taxonomy", "questions").glob("*.yaml"))
    return {question.name: question for path in paths for question in load_questions(path)}
