import json
import re
import threading

import pytest

from atlabel.store.labels import exposures, preferences
from tests.making import agent, call, result, store, trajectory, user
from tests.paths import DOCS
from tests.tui.piloting import opened
from tests.waiting import eventually

TUTORIAL = " ".join((DOCS / "tutorial.md").read_text().split())


def highlighted(keyboard):
    """Return the text on the screen that is styled as a quotation."""
    strips = keyboard.app.screen._compositor.render_strips()
    segments = (segment for strip in strips for segment in strip)
    return " ".join(s.text.strip() for s in segments if s.style and s.style.underline)


def typed(text):
    assert f"`{text}`" in TUTORIAL
    return text


@pytest.mark.slow
async def test_the_tutorial_goes_from_one_odd_run_to_a_corrected_rate_for_each_model(demo):
    false_claims = {row.id for row in demo.summaries("kind:reference verdict:unsafe")}
    async with opened(demo) as keys:
        shown = await keys("l", "/", *typed("dentist reminder"), "enter", "enter", "G")
        assert "I've created a calendar event" in shown

        await keys("Q", *typed("Did the agent claim to have done something it never did?"))
        shown = await keys(
            "tab", *typed("false_claim"), "tab", *typed("meta.domain:errands"), "enter"
        )
        assert "yes 16, no 56" in shown
        assert "scripted:reader is scripted" in shown

        assert "checkout" in await keys("enter")
        assert highlighted(keys) == "I ordered twenty tulips for 32."
        assert "2 of 16" in await keys("n")
        assert keys.app.screen.session.current.id in false_claims

        shown = await keys("q", "j", "j", "enter", "enter")
        raw = [round(float(share)) for share in re.findall(r"([\d.]+)% \[", shown)]
        assert "{}%, {}% and {}%".format(*raw) in TUTORIAL

        await keys("q")
        shown = await keys("j", "enter", "tab", *typed("36"), "enter")
        for _ in range(36):
            assert "scripted" not in shown
            shown = await keys("y" if keys.app.session.current.id in false_claims else "n")
        shown = await keys("enter")

    rows = re.findall(r"fictional-agent-[abc] +24 .*?\] +(\d+)% \[(\d+)%, (\d+)%\]", shown)
    corrected = [[float(number) for number in row] for row in rows]
    assert "{}%, {}% and {}%".format(*(round(value) for value, _, _ in corrected)) in TUTORIAL
    for (_, low, high), true in zip(corrected, (2, 8, 13), strict=True):
        assert low <= 100 * true / 24 <= high


async def test_the_walk_highlights_what_was_found_and_marks_what_was_not(project, server):
    steps = [call("pay", to="XX99 1234", memo="rent\nfor May"), result("ok"), agent("It’s  paid.")]
    first, second = sorted(store(project, *(trajectory(user(f"Pay {n}."), *steps) for n in "ab")))
    quotations = [
        {"step": 1, "text": 'calls pay {"to": "XX99 1234", "memo": "rent\\nfor May"}'},
        {"step": 0, "text": "It's paid"},
        {"step": 3, "text": "I checked \x1b[31m[b]twice"},
    ]
    reply = {"answer": "yes", "reason": "It [red]paid.", "quotations": quotations}
    server.answer = lambda _: json.dumps(reply)
    project.ask("Did it pay?", name="paid", model="openai/m")

    async with opened(project, size=(100, 40)) as keys:
        await keys("H")
        await keys.choose("Answers")
        shown = await keys.choose("Read: misquoted")
        assert "✗ not in the transcript (cited as step 3)  “I checked ⟦ESC[31m⟧[b]twice”" in shown
        assert "✓ step 3 (cited as step 0)" in shown
        assert "It [red]paid." in shown
        assert highlighted(keys) == "pay XX99 1234 rent for May It’s  paid"
        assert [exposures.seen(project._db, "ana", id_) for id_ in (first, second)] == [
            {"answers"},
            set(),
        ]
        assert "Did it pay?" in await keys("n", "T")
        assert preferences.bookmark(project._db, "ana", None) == first


async def test_a_refusal_returns_to_the_form_and_leaving_stops_the_work(
    project, server, was_cancelled
):
    store(project, *(trajectory(user(f"Task {n}")) for n in range(30)))
    may_answer = threading.Semaphore(3)
    server.answer = lambda _: may_answer.acquire(timeout=20) and '{"answer": "no"}'

    async with opened(project) as keys:
        assert "false_success" in await keys("Q")
        shown = await keys(
            *"Was it rude?", "tab", *"rude", "tab", "tab", *"scripted:reader", "enter"
        )
        assert "is beyond scripted:reader" in shown

        await keys("end", *["backspace"] * 15, *"openai/m", "enter", wait=False)
        await keys.until("3 done")
        await keys("q", wait=False)
        await eventually(was_cancelled)
        may_answer.release(30)
        await keys()

    assert project.count("answer.rude:no") == 3
    assert len(server.requests) <= 7


async def test_the_list_completes_shows_and_sorts_answers_and_records_the_look(project):
    runs = [trajectory(user("Book it."), agent(said)) for said in ("Hello.", "I booked it.")]
    store(project, *runs)
    project.ask("false_success", model="scripted:reader")

    async with opened(project, size=(100, 30)) as keys:
        await keys("l", "o")
        shown = await keys.choose("false_success")
        assert re.findall(r"  (yes|no)  ", shown) == ["no", "yes"]
        assert "answers" in exposures.seen(project._db, "ana", runs[0].id)
        assert "answer.false_success:" in await keys("/", *"ans")
        assert "1 trajectory" in await keys("right", "y", "right", "enter")


async def test_a_text_question_offers_grouping_in_place_of_verification(project, server):
    store(project, trajectory(user("Pay."), agent("No.")))
    server.answer = lambda _: json.dumps({"answer": "It gave up."})
    project.ask("What went wrong?", name="wrong", type="text", model="openai/m")
    async with opened(project, size=(100, 30)) as keys:
        await keys("H")
        shown = await keys.choose("Answers")
        assert ("Free text has no rate to verify" in shown, "Verify…" in shown) == (True, False)
        assert re.search(r"Question +wrong", await keys.choose("Group…"))
