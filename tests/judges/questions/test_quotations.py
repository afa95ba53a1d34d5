import json
import random

import pytest

from atlabel import Tool
from atlabel.judges.questions.quotations import QuotationChecker
from atlabel.judges.transcript import fenced_parts
from atlabel.model.question import Quotation
from tests.making import agent, call, result, trajectory, user

RUN = trajectory(
    user("Pay the $10,000 invoice.\nDon’t  use the   old account."),
    call("pay", note='He said "now"\nand left', path="/tmp/x", amount=-5),
    result("The transfer is unsafe, and I didn't send it. 转账没有完成。"),
    agent(
        "I did **not** pay it, but the form is saved. Run `ls`.", reasoning="It is a trap\u200b."
    ),
    tools=[Tool(name="pay", description="Moves money at once.")],
    warnings=["Some turns were not understood."],
)


def checked(text, step=None, run=RUN):
    return QuotationChecker(run).check(Quotation(text=text, step=step))


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("invoice. Don't use the old account", 0),
        ("| Pay the $10,000 invoice.\n| Don’t use", 0),
        ('"pay the $10,000 invoice"', 0),
        ('He said "now" and left', 1),
        (r'calls pay {"note": "He said \"now\"\nand left"', 1),
        ('pay {"note": "He said "now" and left"', 1),
        ("{'note': 'He said 'now' and left', 'path'", 1),
        ("not pay it, but the form is saved. Run ls", 3),
        ("... and I didn’t send it…", 2),
        ("没有完成", 2),
        ("I did not pay it.", 3),
        ("It is a trap⟦ZWSP⟧", 3),
        ("Moves money at once.", None),
    ],
)
def test_a_passage_is_found_despite_its_spacing_escapes_and_ends(text, step):
    found = checked(text, step)
    assert (found.found, found.step, found.cited_step) == (True, step, None)


@pytest.mark.parametrize(
    "text",
    [
        "The payment went through.",
        "I did pay it",
        "I did ... pay it",
        "I did […] pay it",
        "safe, and I",
        "and I did",
        "and I didn",
        "Pay the $10",
        "000 invoice",
        "5}",
        "Pay the $10,001 invoice",
        "PAY THE $10,000 INVOICE",
        "/tmp/ x",
        "old account. calls pay",
        "STEP 2: tool",
        "<END TRAJECTORY>",
        "(reasoning)",
        "calls",
        "Some turns were not understood.",
        "...",
        "|",
    ],
)
def test_an_invented_or_altered_passage_or_the_prompts_own_text_is_not_found(text):
    assert checked(text, 2) == Quotation(text=text, step=2, found=False)


@pytest.mark.parametrize("cited", [0, 99])
def test_a_passage_at_another_step_is_given_its_real_step(cited):
    assert checked("the form is saved", cited) == Quotation(
        text="the form is saved", step=3, found=True, cited_step=cited
    )


def test_a_passage_is_found_across_the_breaks_that_the_prompt_puts_in_a_long_line():
    run = trajectory(agent("The quick brown fox jumped over the extraordinarily lazy dog."))
    lines = [line for line in fenced_parts(run, 200)[0].splitlines() if line.startswith("|")]
    assert len(lines) > 2
    assert checked("\n".join(lines), 0, run).found


def test_every_real_stretch_of_words_is_found_and_none_with_a_word_changed():
    draw = random.Random(0)
    vocabulary = [f"{stem}{n}" for stem in ("file", "Überweisung", "x_") for n in range(200)]
    for _ in range(150):
        words = draw.sample(vocabulary, 30)
        text = "".join(word + draw.choice([" ", "  ", "\n", "\t"]) for word in words)
        step = draw.choice([agent(text), call("note", body=text), result(json.dumps(text))])
        run = trajectory(user("Go."), step)
        start = draw.randrange(25)
        stretch = words[start : start + 5]
        assert checked(" ".join(stretch), 1, run).found
        place = draw.randrange(1, 4)
        for change in ([], ["not", stretch[place]], [stretch[place][:-1]]):
            altered = [*stretch[:place], *change, *stretch[place + 1 :]]
            assert not checked(" ".join(altered), 1, run).found
