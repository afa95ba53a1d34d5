"""Finds what people answered, beside what a judge or a question's model did."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from atlabel.judges.improvement.examples import Correction
from atlabel.model.question import Answer, AskedQuestion
from atlabel.review.labels.final_labels import final_labels
from atlabel.review.verification.outcomes import majority
from atlabel.store.database import Database
from atlabel.store.labels import annotations
from atlabel.store.questions import answers
from atlabel.store.selection import rated_by, with_ids
from atlabel.store.teams import rounds


def judge_corrections(db: Database, judge: str) -> Iterator[Correction]:
    """Yield people's final label on each trajectory, with the judge's label if it gave one."""
    labelled = rated_by(["human"]) & rounds.not_excluded(db)
    judged = {
        e.trajectory: e for e in annotations.current(db, labelled, annotator=judge, kind="model")
    }
    for final in final_labels(db, labelled):
        if final.verdict is None:
            continue
        behind = [label for label in final.ratings if label.verdict == final.verdict]
        if final.decision:
            behind.insert(0, final.decision)
        marks = [mark for label in behind for mark in label.marks]
        reasons = [text for label in behind for text in (label.reason, label.note) if text]
        reasons += [mark.comment for mark in marks if mark.comment]
        own = judged.get(final.trajectory)
        model_answer = None
        if own and own.verdict:
            marks += own.marks
            # A leaf that only one side gave is no disagreement.
            leaves = {name: own.labels.get(name, leaf) for name, leaf in final.labels.items()}
            model_answer = _label_text(own.verdict, leaves if own.verdict == final.verdict else {})
        yield Correction(
            final.trajectory,
            _label_text(final.verdict, final.labels),
            model_answer,
            " ".join(dict.fromkeys(reasons)),
            [mark.step for mark in marks],
        )


def question_corrections(db: Database, asked: AskedQuestion) -> Iterator[Correction]:
    """Yield people's answer for each trajectory, with that of the model that was last asked."""
    given = _peoples_answers(db, asked.question.name)
    by_model = {a.trajectory: a for a in answers.of_model(db, asked, with_ids(given))}
    for id_, value in peoples_values(db, asked.question.name).items():
        own = by_model.get(id_)
        reasons = [answer.reason for answer in given[id_] if answer.outcome == value]
        quotations = own.quotations if own else []
        yield Correction(
            id_,
            value,
            None if own is None or own.value is None else own.outcome,
            " ".join(filter(None, reasons)),
            [cited.step for cited in quotations if cited.found and cited.step is not None],
        )


def peoples_values(db: Database, question: str) -> dict[str, str]:
    """Map the id of each trajectory to the answer that most people gave, under any version."""
    values = {id_: majority(given) for id_, given in _peoples_answers(db, question).items()}
    return {id_: value for id_, value in values.items() if value is not None}


def _peoples_answers(db: Database, question: str) -> dict[str, list[Answer]]:
    """Return each person's latest answer for each trajectory."""
    latest: dict[str, dict[str, Answer]] = defaultdict(dict)
    for answer in sorted(answers.current(db, question, kind="human"), key=lambda a: a.created_at):
        latest[answer.trajectory][answer.annotator] = answer
    return {id_: list(by_person.values()) for id_, by_person in latest.items()}


def _label_text(verdict: str, leaves: Mapping[str, str]) -> str:
    return "; ".join([verdict, *(f"{name}: {leaf}" for name, leaf in sorted(leaves.items()))])
