"""Reading rule packs from YAML files, and running the examples that their rules carry."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from atlabel.formats.io.shipped_data import shipped_path
from atlabel.formats.io.yaml_file import YamlFile
from atlabel.model.annotation import Annotation
from atlabel.model.base import Frozen
from atlabel.model.errors import AtlabelError, did_you_mean
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Step, Tool, ToolCall, Trajectory
from atlabel.query.fields import field_of
from atlabel.query.matching import Outside, QueryMatch, matcher, project_parts
from atlabel.query.parser import parse
from atlabel.query.searchable_text import SearchableTrajectory
from atlabel.query.tree import Node, terms
from atlabel.rules.checks import Subject, all_checks, plug_in_checks

DEFAULT_PACKS = ("quality", "safety", "duplicates")
COMPARING_CHECKS = ("exact_duplicate", "near_duplicate")
"""These checks compare trajectories with one another, so the runner carries them out itself."""

Finder = Callable[[Subject, SearchableTrajectory], list[QueryMatch]]

_parsed = lru_cache(1024)(parse)


class ExampleLine(Frozen):
    """One line of a rule's example. Most lines set one field, but `call` goes with `with`."""

    system: str | None = None
    user: str | None = None
    agent: str | None = None
    call: str | None = None
    arguments: dict[str, Any] = Field(default_factory=dict, alias="with")
    result: str | None = None
    tool: Tool | None = None
    error: str | None = None
    label: dict[str, str] | None = None


class Rule(Frozen):
    """A test of trajectories, what to do with those that it hits, and examples of both kinds."""

    name: str = Field(pattern=r"^[\w.-]+$")
    reason: str
    severity: Literal["low", "medium", "high"] = "medium"
    action: Literal["flag", "exclude", "suggest"] = "flag"
    suggest: dict[str, str] = Field(default_factory=dict)
    when: str | None = None
    """A query. If there is a check too, its hits count only at steps where the query matches."""
    check: str | None = None
    similarity: float = Field(default=0.85, ge=0.5, le=1)
    hits: list[list[ExampleLine]] = Field(default_factory=list)
    misses: list[list[ExampleLine]] = Field(default_factory=list)
    pack: str = ""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        known = [*all_checks(), *COMPARING_CHECKS]
        if self.check is None and self.when is None:
            raise ValueError('a rule needs "when" (a query) or "check"')
        if self.check is not None and self.check not in known:
            raise ValueError(f'there is no check "{self.check}".{did_you_mean(self.check, known)}')
        if (self.action == "suggest") != bool(self.suggest):
            raise ValueError('"action: suggest" and "suggest" go together')
        return self

    @property
    def query(self) -> Node | None:
        """The parsed form of `when`."""
        return _parsed(self.when) if self.when else None

    @property
    def project_parts(self) -> list[Node]:
        """The parts of the query that ask about the project, such as its labels."""
        return list(project_parts(self.query)) if self.query else []

    @property
    def is_plug_in(self) -> bool:
        """Whether the check comes from another package."""
        return self.check in plug_in_checks()

    @property
    def check_reads_labels(self) -> bool:
        """Whether the check may look at the trajectory's labels."""
        return self.check == "contradictory_label" or self.is_plug_in

    @property
    def reads_labels(self) -> bool:
        """Whether a hit could tell a blind rater something about labels or metadata."""
        asked = {field_of(term).reveals for term in terms(self.query)} if self.query else set()
        return self.check == "contradictory_label" or bool(asked & {"labels", "metadata"})

    def finder(self, outside: Outside) -> Finder:
        """Build the function that gives this rule's hits in one trajectory.

        `outside` answers the parts of the query that ask about the project.
        """
        query = matcher(self.query, outside) if self.query else None
        check = all_checks()[self.check] if self.check else None

        def find(subject: Subject, searchable: SearchableTrajectory) -> list[QueryMatch]:
            checked = list(check(subject)) if check else []
            if query is None or (check and not checked):
                return checked
            matches = query(searchable)
            if matches is None:
                return []
            if check is None:
                return matches or [QueryMatch(None, "")]
            steps = {match.step for match in matches}
            return [hit for hit in checked if not steps or hit.step in steps]

        return find


class RulePack(Frozen):
    """The contents of one file of rules."""

    name: str = ""
    description: str = ""
    rules: list[Rule] = Field(min_length=1)


def load_packs(names: Sequence[str | Path]) -> list[Rule]:
    """Load the rules of built-in packs and of files. With no names, load every built-in pack."""
    rules: dict[str, Rule] = {}
    for name in dict.fromkeys(names or DEFAULT_PACKS):
        file = YamlFile(_locate(name))
        pack = file.read_as(RulePack)
        for place, rule in enumerate(pack.rules):
            if rule.name in rules:
                raise AtlabelError(
                    f'{file.where("rules", place)}: a second rule is called "{rule.name}".'
                )
            try:
                parse(rule.when or "any")
            except AtlabelError as error:
                raise AtlabelError(f"{file.where('rules', place, 'when')}: {error}") from error
            rules[rule.name] = rule.model_copy(update={"pack": pack.name or file.path.stem})
    return list(rules.values())


def failed_examples(rule: Rule, taxonomy: Taxonomy) -> Iterator[str]:
    """Describe each example of a rule that does not come out as the rule says it should."""
    if rule.check in COMPARING_CHECKS:
        return

    def no_project(*_: object) -> bool:
        raise AtlabelError(
            f"The rule {rule.name} asks about the project, which examples do not have."
        )

    find = rule.finder(no_project)
    for kind, examples in (("hits", rule.hits), ("misses", rule.misses)):
        for number, turns in enumerate(examples, 1):
            subject = _subject(turns, taxonomy)
            found = find(subject, SearchableTrajectory(subject.trajectory))
            if bool(found) != (kind == "hits"):
                outcome = f"is hit: {found[0].evidence}" if found else "is not hit"
                yield f'example {number} under "{kind}" {outcome}'


def _subject(turns: list[ExampleLine], taxonomy: Taxonomy) -> Subject:
    steps = []
    for turn in turns:
        texts = {"system": turn.system, "user": turn.user, "agent": turn.agent, "tool": turn.result}
        steps += [
            Step.model_validate({"role": role, "text": text})
            for role, text in texts.items()
            if text is not None
        ]
        if turn.call:
            steps.append(
                Step(role="agent", tool_calls=[ToolCall(name=turn.call, arguments=turn.arguments)])
            )
    trajectory = Trajectory(
        id="0" * 32,
        family="",
        steps=steps,
        tools=[turn.tool for turn in turns if turn.tool],
        error=next((turn.error for turn in turns if turn.error), None),
    )
    labels = [
        Annotation(
            trajectory=trajectory.id,
            annotator="example",
            verdict=turn.label.get("verdict"),
            labels={name: leaf for name, leaf in turn.label.items() if name != "verdict"},
        )
        for turn in turns
        if turn.label
    ]
    return Subject(trajectory, lambda: labels, taxonomy)


def _locate(name: str | Path) -> Path:
    if name in DEFAULT_PACKS:
        return shipped_path("taxonomy", "rules", f"{name}.yaml")
    if not (path := Path(name).expanduser()).is_file():
        advice = did_you_mean(str(name), DEFAULT_PACKS) or f" Built in: {', '.join(DEFAULT_PACKS)}."
        raise AtlabelError(f"{name}: there is no such rule pack.{advice}")
    return path
