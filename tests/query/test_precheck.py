"""The precheck never rules out a query that matches."""

import random

from atlabel.model.trajectory import Attachment, Step, Tool
from atlabel.query.matching import matcher
from atlabel.query.parser import parse
from atlabel.query.precheck import Precheck
from atlabel.query.searchable_text import SearchableTrajectory, whole_text
from tests.making import agent, call, result, trajectory, user

FIELDS = ["", "user:", "agent:", "result:", "system:", "definitions:", "call:", "error:", "reply:"]
PATTERNS = ["ab", "^a$", r"\Ab", r"a\z", r"(?-m)^b", r"a\nb", r"\bé", "zz"]


def random_query(draw, depth=2, in_step=False):
    if depth == 0 or draw.random() < 0.3:
        text = f"{draw.choice(FIELDS)}/{draw.choice(PATTERNS)}/"
        return draw.choice([text, text, "tool:a", "tool:/b/", "role:user", "role:system", "ab"])
    shapes = ["NOT ({})", "({}) ({})", "({}) OR ({})"]
    shape = draw.choice(shapes if in_step else [*shapes, "({}) THEN ({})", "STEP({})"])
    in_step = in_step or shape not in shapes
    return shape.format(*(random_query(draw, depth - 1, in_step) for _ in range(2)))


def random_trajectory(draw):
    def text():
        return draw.choice(["a", "b", "AB", "É", "c"])

    attached = [Attachment(kind="file", name=text())]
    steps = [
        user(text()),
        Step(role="user", text=text(), harness=True),
        Step(role="user", text=text(), error=text(), attachments=attached),
        agent(text(), reasoning=text(), error=text(), attachments=attached),
        call(text(), b=text()),
        result(text()),
    ]
    tools = draw.choice([[], [Tool(name=text(), description=text())]])
    chosen = draw.sample(steps, draw.randint(0, 3))
    return trajectory(*chosen, tools=tools, error=draw.choice([None, text()]))


def test_a_query_that_is_ruled_out_does_not_match():
    draw = random.Random(0)
    queries = [parse(random_query(draw)) for _ in range(200)]
    matchers = [matcher(query, None) for query in queries]
    precheck = Precheck(queries)
    ruled_out = 0
    for _ in range(150):
        made = random_trajectory(draw)
        clues = precheck.clues(made, whole_text(made, [step.texts() for step in made.steps]))
        for query, matches in zip(queries, matchers, strict=True):
            if not precheck.may_match(query, clues):
                ruled_out += 1
                assert matches(SearchableTrajectory(made)) is None, (query, made)
    assert ruled_out > 10_000
