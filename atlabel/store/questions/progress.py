"""Counts how far people have got with each question's blind sample.

This module avoids pydantic, so that `status` starts quickly.
"""

from collections import defaultdict

from atlabel.model.rounds import AnswererProgress, VerificationStatus
from atlabel.store.database import Database

_BY_QUESTION_AND_PERSON = """
    SELECT v.question, i.annotator, count(*), count(s.key)
    FROM verifications v
    CROSS JOIN verification_items i ON i.verification = v.id
    CROSS JOIN trajectories t ON t.id = i.trajectory
    LEFT JOIN answer_slots s ON s.question = v.question AND s.kind = 'human'
        AND s.version = v.version AND s.annotator = i.annotator AND s.key = t.key
        AND s.status != 'withdrawn'
    WHERE v.id = (SELECT id FROM verifications WHERE question = v.question
            ORDER BY revision DESC, id DESC LIMIT 1)
        AND v.version = (SELECT version FROM questions WHERE name = v.question
            ORDER BY revision DESC, version DESC LIMIT 1)
    GROUP BY 1, 2 ORDER BY 1, 2
"""


def of_samples(db: Database) -> list[VerificationStatus]:
    """Count the items and the answers of the samples that `verifications.in_use` lists."""
    by_question = defaultdict(list)
    for question, *counts in db.rows(_BY_QUESTION_AND_PERSON):
        by_question[question].append(AnswererProgress(*counts))
    return [
        VerificationStatus(
            question,
            items=sum(person.assigned for person in people),
            done=sum(person.done for person in people),
            people=people,
        )
        for question, people in by_question.items()
    ]
