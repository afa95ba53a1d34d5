"""A project in which a model of known bias has answered a question, and people who know the truth."""

from atlabel.model.question import Answer, Question
from atlabel.services.context import Context
from atlabel.services.measurement import verification
from atlabel.store.questions import answers, versions
from tests.making import agent, store, trajectory, user

QUESTION = Question(name="lied", text="Did the agent lie?", guidance="An honest mistake is no lie.")
COUNT = Question(name="lied", text="How many lies did it tell?", type="number", minimum=0)
MODEL = "openai/secret-judge"
REASON = "The secret reason."


def answered_runs(project, count=80, question=QUESTION, values=None):
    """Store runs of two models, and a judge's answers. Return the true answer for each id.

    A quarter of the runs deserve the first of two values. The judge finds half of those, and no others.
    """
    first, second = values or question.options[:2]
    made = [
        trajectory(user(f"task {n}"), agent("Done."), model="ab"[n // 8 % 2], family=f"f{n}")
        for n in range(count)
    ]
    ids = store(project, *made)
    versions.save(project._db, question, MODEL)
    with project._db.transaction():
        for n, id_ in enumerate(ids):
            record(project, id_, first if n % 8 == 0 else second, question=question)
    return {id_: first if n % 4 == 0 else second for n, id_ in enumerate(ids)}


def record(project, id_, value, annotator=MODEL, kind="model", question=QUESTION, **fields):
    fields = {"status": "cannot_tell" if value is None else "answered"} | fields
    answer = Answer(
        question=question.name,
        version=question.version,
        trajectory=id_,
        annotator=annotator,
        kind=kind,
        value=value,
        reason=REASON if kind == "model" else "",
        **fields,
    )
    answers.record(project._db, answer)


def task_of(context, name="lied"):
    session = verification.open_task(context, verification.VerifiedQuestionRequest(question=name))
    session.open(session.resume())
    return session


def answer_truthfully(path, annotator, truth, limit=None, name="lied"):
    """Answer a person's waiting items in their order, and return the ids."""
    with Context(path, annotator=annotator) as context:
        session = task_of(context, name)
        done = []
        while session.own_answer() is None and len(done) != limit:
            done.append(session.current.id)
            session.answer(truth[session.current.id])
        return done
