"""Puts a person's part in each sample into their bundle."""

from atlabel.store.database import Database
from atlabel.store.questions import answers, verifications, versions
from atlabel.store.teams import queue_order


def copy_tasks(bundle: Database, db: Database, annotator: str) -> None:
    """Copy the person's items, their questions and their own answers, and nothing of the model's."""
    for sample in verifications.in_use(db):
        if not verifications.copy_share(bundle, db, sample, annotator):
            continue
        versions.add_copy(bundle, versions.get(db, sample.question).question)
        queue = verifications.queue_of(sample, annotator)
        for row in queue_order.page(bundle, queue, 0, queue_order.size(bundle, queue)):
            own = [
                event
                for event in answers.history(db, row.id)
                if (event.question, event.version) == (sample.question, sample.version)
                and (event.annotator, event.kind) == (annotator, "human")
            ]
            answers.add_copies(bundle, own)
