"""The SQL compiler, which uses indexes, must select what the in-memory matcher does."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from atlabel import Project
from atlabel.query.matching import matcher
from atlabel.query.parser import parse
from atlabel.query.searchable_text import SearchableTrajectory
from tests.making import agent, call, result, store, trajectory, user

WORDS = ["pay", "Payment", "bill", "café", "CAFE", "转账", "send_money", "a&&b", "42"]
TEXT_FIELDS = ["", "user:", "agent:", "result:", "reasoning:", "reply:", "call:"]
TEXTS = ["pay", "pay*", "cafe", "转账", "账", "money", '"&&"', "/b.ll/", "42", "*"]
TERMS = [
    *(field + text for field in TEXT_FIELDS for text in TEXTS),
    'user:"pay bill"',
]
OTHER_TERMS = """tool:send_* tool:READ role:tool arg.to:pay from:user steps>2 steps:1..3 calls:0
model:gpt* model:GPT_4 model:/^c/ model:* model:élan meta.n>2 meta.n:3 meta.n:null meta.tags:pay
meta.long:*bill* id:a source:7 source:7.0""".split()  # noqa: SIM905


def random_trajectory(draw, number):
    def text():
        return " ".join(draw.choices(WORDS, k=draw.randint(1, 3)))

    makers = [
        lambda: user(text()),
        lambda: result(text()),
        lambda: agent(text(), reasoning=text()),
        lambda: call(draw.choice(["read", "send_money"]), to=draw.choice(WORDS)),
    ]
    return trajectory(
        *(draw.choice(makers)() for _ in range(draw.randint(0, 4))),
        source_id=str(number),
        model=draw.choice([None, "gpt-4", "gpt_4", "claude", "Élan"]),
        meta={"n": draw.choice([None, 1, 3, "3"]), "tags": text().split(), "long": text() * 30},
    )


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    draw = random.Random(0)
    made = [random_trajectory(draw, number) for number in range(30)]
    with Project(tmp_path_factory.mktemp("compiler") / "atlabel.db", annotator="ana") as project:
        store(project, *made)
        yield project, [SearchableTrajectory(one) for one in made]


def assert_both_agree(corpus, query):
    project, searchables = corpus
    match = matcher(parse(query), None)

    assert [row.id for row in project.summaries(query)] == [
        searchable.trajectory.id for searchable in searchables if match(searchable) is not None
    ], query


def test_each_kind_of_term_selects_the_same_trajectories(corpus):
    for term in TERMS + OTHER_TERMS:
        assert_both_agree(corpus, term)


def combinations(parts):
    return st.builds("({} {} {})".format, parts, st.sampled_from(["AND", "OR", "NOT"]), parts)


STAGES = st.recursive(
    st.sampled_from(TERMS) | st.sampled_from(OTHER_TERMS), combinations, max_leaves=3
)
SEQUENCES = st.builds("STEP({})".format, STAGES) | st.builds("({} THEN {})".format, STAGES, STAGES)


@settings(max_examples=200)
@given(query=st.recursive(STAGES | SEQUENCES, combinations, max_leaves=3))
def test_any_combination_of_terms_selects_the_same_trajectories(corpus, query):
    assert_both_agree(corpus, query)


@pytest.mark.parametrize("about_ids", ["is:labelled", "is:gold", "is:reread", "note:x", "round:*"])
def test_two_lists_of_trajectories_are_not_looked_up_pair_by_pair(project, about_ids):
    selection = project.context.select(f"{about_ids} is:duplicate")
    sql = f"EXPLAIN QUERY PLAN SELECT t.key FROM trajectories t WHERE {selection.sql}"
    plan = [row[3] for row in project._db.rows(sql, selection.parameters)]

    assert not [step for step in plan if "id=? AND rowid=?" in step]
