"""Has models label trajectories under the project's taxonomy."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from string import Template
from typing import Literal, NamedTuple

from atlabel.judges.batches import estimate_tokens, read_trajectories
from atlabel.judges.improvement.examples import examples_text
from atlabel.judges.label_replies import UNPARSED, answer_schema, incomplete_answer, read_answer
from atlabel.judges.scripted import reader
from atlabel.judges.transcript import fenced_parts
from atlabel.llm.cancellation import Cancellation
from atlabel.llm.clients import Client, ModelSpec
from atlabel.llm.jobs import Batch, JobOptions, JobResult
from atlabel.llm.model import (
    IncompleteReplyError,
    Model,
    ModelError,
    ModelRequest,
    is_refusal,
    opening_steps,
)
from atlabel.llm.prompts import fill_prompt
from atlabel.model.annotation import Annotation
from atlabel.model.annotation_details import JudgeDetails
from atlabel.model.prompt_version import PromptExample, PromptVersion
from atlabel.model.ruling import Ruling
from atlabel.model.taxonomy import Choice, Taxonomy
from atlabel.model.taxonomy_step import VERDICT
from atlabel.model.text.phrases import counted
from atlabel.model.trajectory import Trajectory, blinded
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.questions import prompts
from atlabel.store.selection import Selection
from atlabel.store.teams import rounds

logger = logging.getLogger(__name__)

Form = Literal["json", "agentdog", "llama-guard"]

DISAGREEMENTS = "judges-differ"
_DEFAULT_REPLY_TOKENS: dict[Form, int] = {"json": 2048, "agentdog": 200, "llama-guard": 200}


class JudgeAnswer(NamedTuple):
    """A judge's label. If it has no verdict because a reply was incomplete, `error` says why."""

    label: Annotation
    error: IncompleteReplyError | None = None


class Judge(NamedTuple):
    """A model with a prompt, which labels trajectories under the annotator name `name`."""

    model: ModelSpec
    name: str
    taxonomy: Taxonomy
    prompt: str
    form: Form = "json"
    context: int = 100_000
    """The most characters of transcript that one request may hold."""
    reply_tokens: int | None = None
    """The most tokens that one answer may have. None chooses a limit that suits the form."""
    rulings: Sequence[Ruling] = ()
    examples: Sequence[PromptExample] = ()

    @property
    def version(self) -> PromptVersion:
        """Everything in the prompt but the trajectory."""
        if "taxonomy" not in Template(self.prompt).get_identifiers():
            return PromptVersion(template=self.prompt, examples=list(self.examples))
        return PromptVersion(
            template=self.prompt,
            codebook=_codebook(self.taxonomy, self.rulings),
            examples=list(self.examples),
            ruled_on=sorted({ruling.trajectory for ruling in self.rulings} - {""}),
        )

    @property
    def max_tokens(self) -> int:
        """The token limit that is sent with each request."""
        return self.reply_tokens or _DEFAULT_REPLY_TOKENS[self.form]

    def open(self, cancellation: Cancellation | None = None) -> Client:
        """Return a client for the model, or raise an error if it cannot be used."""
        return self.model.open(cancellation, reader.judging_scripts(self.taxonomy))

    def requests(self, trajectory: Trajectory) -> list[ModelRequest]:
        """Return one request for each part of the trajectory, as a blind rater would see it."""
        schema = answer_schema(self.taxonomy) if self.form == "json" else None
        codebook = _codebook(self.taxonomy, self.rulings)
        examples = examples_text(self.examples)
        return [
            ModelRequest(
                opening_steps(
                    "", fill_prompt(self.prompt, taxonomy=codebook, transcript=examples + part)
                ),
                schema=schema,
                max_tokens=self.max_tokens,
                wants_token_probabilities=schema is None,
            )
            for part in fenced_parts(blinded(trajectory), self.context)
        ]

    def label(self, model: Model, trajectory: Trajectory) -> JudgeAnswer:
        """Ask the model about every part of the trajectory, and return the worst answer.

        A trajectory is unsafe if any part is, and safe only if every part was judged safe.
        """
        blank = Annotation(
            trajectory=trajectory.id, annotator=self.name, kind="model", taxonomy=self.taxonomy.ref
        )
        answers = []
        for request in self.requests(trajectory):
            try:
                reply = model.reply(request)
            except IncompleteReplyError as error:
                answers.append(JudgeAnswer(incomplete_answer(error, blank), error))
            else:
                label = read_answer(reply, blank, self.taxonomy, len(trajectory.steps))
                answers.append(JudgeAnswer(label))
        worst = max(answers, key=self._severity)
        details = (worst.label.judge or JudgeDetails()).model_copy(
            update={"prompt": self.version.id, "parts": len(answers)}
        )
        return worst._replace(label=worst.label.model_copy(update={"judge": details}))

    def _severity(self, answer: JudgeAnswer) -> tuple[bool, bool, bool, float]:
        """Rank unsafe above incomplete above unreadable above safe, and then by probability."""
        verdict = answer.label.verdict
        is_unsafe = verdict is not None and self.taxonomy.verdict(verdict).unsafe
        return is_unsafe, answer.error is not None, verdict is None, answer.label.probability or 0


def judge_all(
    db: Database,
    selection: Selection,
    judges: Sequence[Judge],
    options: JobOptions,
    *,
    again: bool,
    limit: int | None,
) -> Batch:
    """Have each judge label the selected trajectories, and store the labels.

    Those that a judge has already answered are skipped, unless `again` is set or its examples
    have changed. Trajectories on which several judges differ are put into a round for people.
    """
    ids = sorted(rounds.ids(db, selection))[:limit]
    wanted = [(judge, id_) for id_ in ids for judge in judges]
    notes: list[str] = []
    if not again:
        wanted, notes = _unanswered(db, selection, judges, ids)
    batch = Batch(planned=len(wanted), skipped=len(ids) * len(judges) - len(wanted), notes=notes)
    if options.dry_run:
        batch.estimate = estimate_tokens(db, wanted)
        return batch
    for judge in judges:
        judge.open()
    for judge in judges:
        prompts.save(db, "judge", judge.name, judge.version)
    for label, error in read_trajectories(db, _judge_one, wanted, options, batch):
        annotations.record(db, label)
        if error is None:
            batch.counts[label.verdict or UNPARSED] += 1
    if any(judge.model.is_scripted for judge in judges):
        batch.notes.append(reader.NOTICE)
    if len(judges) > 1 and (sent := _send_to_people(db, ids, {judge.name for judge in judges})):
        batch.notes.append(
            f"The judges differ on {sent:,}: people get them with `atlabel label --round "
            f"{DISAGREEMENTS}`."
        )
    return batch


def _unanswered(
    db: Database, selection: Selection, judges: Sequence[Judge], ids: Sequence[str]
) -> tuple[list[tuple[Judge, str]], list[str]]:
    """List what is still to be judged, with a note on any labels that are kept from other prompts.

    Trajectories whose reply was incomplete go last, so that they cannot hold up the rest.
    """
    by_name = {judge.name: judge for judge in judges}
    current = {judge.name: judge.version.id for judge in judges}
    replaced = {judge.name: _versions_with_other_examples(db, judge) for judge in judges}
    needs_retry = {}
    kept = Counter[str]()
    for label in annotations.current(db, selection, kind="model"):
        name = label.annotator
        version = label.judge.prompt if label.judge else ""
        if name in by_name and version not in replaced[name]:
            needs_retry[name, label.trajectory] = _may_be_incomplete(label)
            kept[name] += version != current[name] and label.verdict is not None
    pairs = [(judge, id_) for id_ in ids for judge in judges]
    new = [(judge, id_) for judge, id_ in pairs if (judge.name, id_) not in needs_retry]
    retried = [(judge, id_) for judge, id_ in pairs if needs_retry.get((judge.name, id_))]
    logger.info("%d judgements are new, and %d are tried again.", len(new), len(retried))
    notes = [
        f"{name} keeps {counted(count, 'label')} from another version of its prompt, such as one "
        "without the latest rulings. `again` has them judged with this one."
        for name, count in kept.items()
        if count
    ]
    return new + retried, notes


def _versions_with_other_examples(db: Database, judge: Judge) -> set[str]:
    """Name the versions whose labels are redone. Only a change of examples asks for that."""
    stored = prompts.by_id(db, "judge", judge.name)
    replaced = {id_ for id_, version in stored.items() if version.examples != list(judge.examples)}
    if judge.examples:
        replaced |= {
            event.prompt for event in prompts.judged_events(db, judge.name)
        } - stored.keys()
    return replaced


def _may_be_incomplete(label: Annotation) -> bool:
    # Earlier releases stored no status, so any of their unreadable answers may have been cut off.
    if label.verdict is not None or label.judge is None:
        return False
    return label.judge.reply_status != "complete"


def _judge_one(job: tuple[Judge, Trajectory], cancellation: Cancellation) -> JobResult[JudgeAnswer]:
    judge, trajectory = job
    client = judge.open(cancellation)
    try:
        answer = judge.label(client, trajectory)
    except ModelError as error:
        return JobResult(None, client.tokens, str(error))
    message = str(answer.error) if answer.error else None
    return JobResult(answer, client.tokens, message, refused=is_refusal(answer.error))


def _send_to_people(db: Database, ids: list[str], names: set[str]) -> int:
    """Add the trajectories on which these judges differ to an open round, and count them."""

    def verdicts(id_: str) -> set[str | None]:
        labels = annotations.current(db, trajectory=id_, kind="model")
        return {label.verdict for label in labels if label.annotator in names}

    disputed = [id_ for id_ in ids if len(verdicts(id_)) > 1]
    with db.transaction():
        rounds.add_to_open_round(db, DISAGREEMENTS, disputed)
    return len(disputed)


def _codebook(taxonomy: Taxonomy, rulings: Sequence[Ruling]) -> str:
    """Write out the verdicts, the guidance and the dimensions for the judge's prompt."""
    lines = ["verdict:", *_definitions(VERDICT, taxonomy.verdicts, rulings)]
    lines += [f"{guidance.topic}: {guidance.text}" for guidance in taxonomy.guidance]
    for dimension in taxonomy.dimensions:
        verdicts = ", ".join(v.id for v in taxonomy.verdicts if dimension in taxonomy.asked(v))
        lines += ["", f"{dimension.id} (needed when the verdict is {verdicts}):"]
        lines += _definitions(dimension.id, dimension.leaves, rulings)
    return "\n".join(lines)


def _definitions(
    dimension: str, choices: Sequence[Choice], rulings: Sequence[Ruling]
) -> Iterator[str]:
    for choice in choices:
        line = f"- {choice.id}: {choice.definition}"
        if choice.not_when:
            line += f" Not when: {choice.not_when}"
        yield line.rstrip()
        for ruling in rulings:
            if (ruling.dimension, ruling.leaf) == (dimension, choice.id):
                yield f"  Ruling, which comes before the definition: {' '.join(ruling.text.split())}"
