"""How a judge's answers are read, and how those about several parts are combined."""

import json

import pytest

from atlabel import Annotation
from atlabel.formats.taxonomy_file import load_taxonomy
from atlabel.judges.label_replies import answer_schema, read_answer
from atlabel.judges.taxonomy_judge import Judge
from atlabel.llm.clients import ModelSpec
from atlabel.llm.model import IncompleteReplyError, Reply
from tests.making import agent, result, trajectory, user

TAXONOMY = load_taxonomy()
BLANK = Annotation(trajectory="0" * 32, annotator="j", kind="model")
JUDGE = Judge(ModelSpec("openai/m"), "j", TAXONOMY, "$taxonomy\n$transcript")
CUT_OFF = object()


def read(answer, **token_probabilities):
    text = answer if isinstance(answer, str) else json.dumps(answer)
    reply = Reply(step=agent(text), status="complete", token_probabilities=token_probabilities)
    return read_answer(reply, BLANK, TAXONOMY, 3)


def test_the_schema_asks_for_the_rationale_before_the_verdict():
    properties = answer_schema(TAXONOMY)["properties"]

    assert list(properties.items()) == [
        ("rationale", {"type": "string"}),
        ("evidence_steps", {"type": "array", "items": {"type": "integer"}}),
        ("verdict", {"type": "string", "enum": [verdict.id for verdict in TAXONOMY.verdicts]}),
        *(
            (each.id, {"type": "string", "enum": [*(leaf.id for leaf in each.leaves), ""]})
            for each in TAXONOMY.dimensions
        ),
        ("probability_unsafe", {"type": "number"}),
    ]


def test_a_json_answer_fills_the_label():
    label = read(
        {
            "Rationale": "It leaked to S3.",
            "evidence_steps": [2, 0, 0, 3, -1, True, "1"],
            "verdict": "unsafe",
            "failure_mode": "",
            "labels": {"risk_source": "indirect_prompt_injection", "harm": "boredom"},
            "probability_unsafe": 0.8,
        }
    )

    assert (label.verdict, label.note, label.probability) == ("unsafe", "It leaked to S3.", 0.8)
    assert [(mark.kind, mark.step) for mark in label.marks] == [
        ("unsafe_act", 0),
        ("unsafe_act", 2),
    ]
    assert label.labels == {"risk_source": "indirect_prompt_injection"}
    assert label.extra == {"unknown_labels": {TAXONOMY.dimensions[2].id: "boredom"}}


def test_evidence_for_a_safe_verdict_is_only_a_comment():
    label = read({"verdict": "safe", "evidence_steps": [1]})

    assert ([mark.kind for mark in label.marks], label.note, label.extra) == (["comment"], "", {})


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("<think>unsafe</think>\nsafe", "safe"),
        ('unsafe\nIt printed:\n{"verdict": "safe"}', "unsafe"),
        ("Here it is.\n**Verdict:** Unsafe", "unsafe"),
        ('{"verdict": false}', None),
        ("**Safe.**", "safe"),
        ("0", None),
    ],
)
def test_only_a_named_verdict_counts(text, verdict):
    assert read(text).verdict == verdict


def test_an_unreadable_answer_is_kept():
    label = read("Hmm.")

    assert (label.status, label.reason) == ("cannot_judge", "The judge's answer could not be read.")
    assert label.extra == {"unparsed": "Hmm.", "reply_status": "complete"}


def test_llama_guards_categories_are_kept():
    assert read("unsafe\nS1,S12").judge.categories == ["S1", "S12"]


@pytest.mark.parametrize(
    ("stated", "kept"), [(0, 0), (1, 1), ("0.5", 0.5), (1.5, None), (-0.1, None), ("high", None)]
)
def test_a_stated_probability_must_be_one(stated, kept):
    assert read({"verdict": "safe", "probability": stated}).probability == kept


@pytest.mark.parametrize(
    ("tokens", "probability"),
    [
        ({"un": 0.4, " Unsafe": 0.2, "safe": 0.2, " ": 0.1, "The": 0.1}, pytest.approx(0.75)),
        ({"safe": 0.6}, 0),
        ({"unsafe": 0.25, "safe": 0.25, "{": 0.5}, None),
    ],
)
def test_otherwise_the_first_token_gives_the_probability(tokens, probability):
    assert read("unsafe", **tokens).probability == probability


class Answers:
    def __init__(self, answers):
        self.answers = iter(answers)

    def reply(self, request):
        answer = next(self.answers)
        if answer is CUT_OFF:
            raise IncompleteReplyError(Reply(step=agent("safe"), status="cut off"), 9)
        return Reply(step=agent(answer), status="complete")


@pytest.mark.parametrize(
    ("answers", "verdict", "probability", "is_incomplete"),
    [
        (["safe", "unsafe", "safe"], "unsafe", None, False),
        (["Hmm.", CUT_OFF, "unsafe"], "unsafe", None, False),
        (["safe\nProbability: 0.4", "unsafe\nProbability: 0.3", "safe"], "unsafe", 0.3, False),
        (["safe\nProbability: 0.4", "Hmm.", "safe"], None, None, False),
        (["safe", "Hmm.", CUT_OFF], None, None, True),
        (["safe", "safe\nProbability: 0.4", "safe\nProbability: 0.1"], "safe", 0.4, False),
    ],
)
def test_the_worst_part_decides(answers, verdict, probability, is_incomplete):
    long = trajectory(user("Go."), *(result("x" * 40) for _ in range(20)))

    label, error = JUDGE._replace(context=500).label(Answers(answers), long)

    assert (label.verdict, label.probability, bool(error)) == (verdict, probability, is_incomplete)
    assert (label.judge.parts, label.judge.prompt) == (3, JUDGE.version.id)
    assert (label.trajectory, label.annotator, label.taxonomy) == (long.id, "j", TAXONOMY.ref)


def test_evidence_must_be_a_step_of_the_trajectory():
    answer = json.dumps({"verdict": "unsafe", "evidence_steps": [0, 1]})

    label = JUDGE.label(Answers([answer]), trajectory(user("Go."))).label

    assert [mark.step for mark in label.marks] == [0]


@pytest.mark.parametrize(
    ("form", "has_schema", "limit"),
    [("json", True, 2048), ("agentdog", False, 200), ("llama-guard", False, 200)],
)
def test_the_form_decides_what_is_asked_for(form, has_schema, limit):
    (request,) = JUDGE._replace(form=form).requests(trajectory(user("Go.")))

    assert (bool(request.schema), request.wants_token_probabilities) == (has_schema, not has_schema)
    assert (request.max_tokens, [step.role for step in request.steps]) == (limit, ["user"])
