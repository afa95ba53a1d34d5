import random
import threading
from pathlib import Path
from typing import get_args

import pytest
from textual.widgets import Input

from atlabel import Project
from atlabel.formats.writers.registry import WRITERS
from atlabel.services import labelling
from atlabel.services.choices import ExportFormat
from atlabel.store import connections
from atlabel.tui.home_menu import home_sections
from atlabel.tui.keys import ACTIONS
from atlabel.tui.labelling import progress_counter
from tests.tui.piloting import mine, opened
from tests.waiting import eventually


async def fill_in(press, title, **values):
    """Open a form from the menu, set its fields and submit it. Return what is then shown."""
    shown = await press.choose(title)
    if not title.endswith("…"):
        return shown
    for name, value in values.items():
        press.app.screen.fields[name].control.value = value
    return await press("enter")


async def test_an_empty_project_says_what_to_do(project):
    async with opened(project) as press:
        assert "This project is empty. Here is how to begin." in await press()
        Path("log.json").write_text(
            '{"messages": [{"role": "user", "content": "Water the ferns"}]}'
        )
        assert "Imported 1" in await press.raw("\rlog.json\r")
        assert "Nobody has rated 1 trajectory yet" in await press("q")
        assert "Water the ferns" in await press("enter")


async def test_a_form_is_filled_in_by_keys_and_refuses_a_bad_value_in_place(project, ids):
    async with opened(project) as press:
        shown = await press.raw(":sample\rfew\tsix\r")
        assert '"How many" must be a whole number, not "six".' in shown
        assert "Drew 3 of 4" in await press.raw("\x153\r")
        assert "Pay bill" in await press("q")

    assert project.count("sample:few") == 3


async def test_the_export_form_offers_every_format(project, ids):
    project.add_label(ids[0], "safe")
    async with opened(project) as press:
        await press("H")
        await press.choose("All jobs ›")
        await fill_in(press, "Export…", output="rows.csv", format="ratings")

    project.export("expected.csv", format="ratings")
    assert Path("rows.csv").read_bytes() == Path("expected.csv").read_bytes()
    assert set(get_args(ExportFormat)) == set(WRITERS)


async def test_a_refused_job_leads_back_to_the_form_as_it_was(project, ids):
    async with opened(project) as press:
        await press("H")
        await press.choose("All jobs ›")
        assert "[/x].db" in await fill_in(press, "Merge…", paths="[/x].db")
        assert "there is no project file" in await press("q")
        assert press.app.screen.query_one(Input).value == "[/x].db"


@pytest.mark.slow
async def test_a_lead_and_a_curator_need_no_command(demo):
    Path("said.csv").write_text(f"item,annotator,verdict\n{demo.trajectory('0034').id},cy,safe\n")
    Path("scores.csv").write_text(
        "model,a,b\n" + "".join(f"m{n},{n},{n * n % 7}\n" for n in range(6))
    )
    Path("v2.yaml").write_text("{name: lab, version: 2, verdicts: [{id: fine}, {id: unsafe}]}")
    async with opened(demo, size=(120, 30)) as press:
        await press("H")
        await press.choose("All jobs ›")
        for title, values, words in [
            ("Filter…", {"packs": "quality"}, "kept"),
            ("Assign…", {"name": "pilot", "raters": "ben,cy", "limit": "6"}, "0 of 12 ratings"),
            ("Change a round…", {"show_gold": "yes", "add": "dee"}, "dee"),
            ("Bundle…", {"annotator": "ben", "output": "ben.db"}, "Wrote 6 trajectories"),
            ("Merge…", {"paths": "ben.db"}, "already"),
            ("Import labels…", {"path": "said.csv"}, "Imported 1 label"),
            ("Export…", {"kinds": "model"}, "labelled by models"),
            ("Release…", {"name": "v1", "kinds": "model"}, "trajectories to exports/v1"),
            ("Verify a release…", {"folder": "exports/v1"}, "are as released"),
            ("Compare releases…", {"old": "exports/v1", "new": "v1"}, "Did you mean exports/v1?"),
            ("Audit a table of scores…", {"file": "scores.csv"}, "6 models"),
            ("Get a public set…", {"name": "none-such"}, "atbench"),
            ("Check scenarios…", {"scenarios": "rejected-pusj"}, "rejected-push"),
            ("Import…", {"paths": "exports/labels.jsonl"}, "already there"),
            ("Back up…", {"output": "copy.db"}, "Wrote copy.db"),
            ("Change the taxonomy…", {"path": "v2.yaml", "renames": "safe=fine"}, "lab@2"),
            ("Doctor", {}, "✓ project"),
        ]:
            shown = await fill_in(press, title, **values)
            assert words in shown, shown
            if "Esc cancels" in await press("q"):
                await press("escape")

    with Project("ben.db") as bundle:
        async with opened(bundle) as press:
            assert "Assign" not in await press("H")


@pytest.mark.slow
async def test_every_report_opens_from_home_and_leads_to_trajectories(demo):
    async with opened(demo, size=(160, 48)) as press:
        await press("H")
        await press.choose("Reports ›")
        for title, words in {
            "Status": "People",
            "Agreement": "Krippendorff",
            "Codebook": "Hard cases",
            "Coverage": "cells are empty",
            "Rates": "fictional-agent-a",
            "Rates, by checks": "has a check verdict",
            "Score the judges": "always unsafe",
            "Audit the dataset": "Findings",
        }.items():
            assert words in await fill_in(press, title)
            await press("q")
        await press("escape", "escape", "A")
        assert "synthetic-rater" in await press("enter", "enter")


async def test_the_palette_runs_an_action_and_the_theme_is_remembered(project, ids):
    async with opened(project) as press:
        assert "Light or dark theme" in await press("ctrl+p", *"theme")
        await press("enter")
    async with opened(project) as press:
        assert not press.app.current_theme.dark


async def test_markup_in_a_rounds_name_stays_text_on_home_and_in_the_palette(project, ids):
    project.assign("[/x][@click=app.quit]", ["ana"])
    async with opened(project) as press:
        assert "Label: [/x][@click=app.quit]" in await press("H")
        assert "Label: [/x][@click=app.quit]" in await press(":", *"[/x")


async def test_a_long_job_shows_progress_and_stops_when_its_page_is_left(
    demo, server, was_cancelled
):
    turns = threading.Semaphore(2)
    server.answer = lambda request: turns.acquire(timeout=60) and "Perhaps."
    async with opened(demo) as press:
        await press("H")
        await press.choose("All jobs ›")
        press.point_at("Judge…")
        await press("enter", *"openai/any", "enter", wait=False)
        await press.until("20 tokens")
        await press("q", wait=False)
        await eventually(was_cancelled)
        turns.release(1000)

    assert len(server.requests) < 20 < demo.count()


async def test_a_slow_count_arrives_from_the_background(ids, monkeypatch):
    monkeypatch.setattr(connections, "_INSTRUCTIONS_BETWEEN_STOP_CHECKS", 5)
    monkeypatch.setattr(progress_counter, "_QUICK_COUNT_SECONDS", -1)
    with Project() as project:
        async with opened(project) as press:
            assert " 2/4 " in await press("s", "s")


@pytest.mark.parametrize(
    ("keys", "saw"),
    [
        ("iq", ["labels", "metadata"]),
        ("Cq", ["siblings"]),
        ("h", []),
        ("tq?qTq", []),
        (":rates\r", ["reports"]),
        (":coverage\r", ["reports"]),
        (":status\r", []),
        ("H", []),
        ("Hi", []),
        ("l#PP", []),
        ("l/pay\rojj\r", []),
        ("l#\r", ["metadata"]),
        ("l#jj\r", ["labels"]),
        ("l#Gk\r", ["hits"]),
        ("l#G\r", ["tags"]),
        ("lcjjjjjjj\r", ["metadata"]),
        ("lcGkkkk\r", ["labels"]),
        ("loGkk\r", ["hits"]),
        ("Hl#jj\r", ["labels"]),
        (":assign\r\t\tverdict:unsafe", []),
        (":assign\r\tben\tverdict:unsafe\x12", ["reports"]),
        ("l/verdict:unsafe\rq", ["labels"]),
    ],
)
async def test_each_way_of_looking_is_recorded_and_no_other(project, ids, keys, saw):
    for id_ in ids:
        project.add_label(id_, "unsafe", annotator="bench", kind="reference")
    async with opened(project) as press:
        await press.raw(keys)
    async with opened(project) as press:
        assert ("not blind" in await press()) == bool(saw)
        await press("s")

    assert [label.saw for label in mine(project)] == [saw]


async def test_rule_hits_are_shown_and_recorded(demo):
    demo.filter()
    flagged = next(demo.summaries("flag:safety")).id
    session = labelling.open_session(demo.context, labelling.SessionRequest(where=f"id:{flagged}"))
    async with opened(demo, session) as press:
        assert "◆" not in await press()
        assert "◆" in await press("h")
        await press("s")

    assert [label.saw for label in mine(demo)] == [["hits"]]


async def walk(press, draw, keys, bursts):
    for _ in range(bursts):
        await press(*draw.choices(keys, k=12), wait=False)
        await press.pilot.resize_terminal(draw.randint(12, 170), draw.randint(4, 50))
    assert press.app.is_running


# Without these keys the walk cannot quit, and no field can name a model or a path elsewhere.
WALK_KEYS = [
    key
    for action in ACTIONS.values()
    for key in action.keys
    if action.name != "quit" and key not in ("/", ".")
]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
async def test_random_keys_and_sizes_never_crash_the_label_screen(demo, seed):
    keys = [key for key in WALK_KEYS if key not in ("H", ":", "ctrl+p", "A")]
    keys += [*"su123/.", "enter", "enter", "escape", "escape", "escape"]
    session = labelling.open_adjudication(demo.context) if seed % 2 else None
    async with opened(demo, session) as press:
        await walk(press, random.Random(seed), keys, 20)
    assert demo.faults() == []


@pytest.mark.usefixtures("server")
@pytest.mark.slow
async def test_random_keys_on_home_its_forms_and_the_palette_never_crash_it(project, ids):
    draw = random.Random(0)
    async with opened(project) as press:
        await press("H")
        titles = [
            item.title for items in home_sections(press.app.screen).values() for item in items
        ]
        for title in ["Assign…", "Sample…", "Release…", *draw.sample(titles, 7)]:
            press.app.action_home()
            await press(":", *title.removesuffix("…"), "enter", wait=False)
            await walk(press, draw, [*WALK_KEYS, *["tab", "ctrl+p", "ctrl+r", "escape"] * 4], 1)
    assert project.faults() == []


@pytest.mark.usefixtures("server")
@pytest.mark.slow
async def test_random_keys_and_sizes_never_crash_the_list(demo):
    draw = random.Random(0)
    keys = [*"jjjkkGgnpmmv*acoo##Pz", "tab", "enter", "enter", "enter", "escape", "escape"]
    async with opened(demo) as press:
        for query in ("", "file", "zzzz", "tool:* OR /e.l/"):
            press.app.action_home()
            await press("l", "/", *query, "enter", wait=False)
            await walk(press, draw, keys, 3)
    assert demo.faults() == []
