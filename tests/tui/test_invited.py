"""The app as a rater and a lead have it in a browser."""

import csv
import io
import shutil
import signal
import subprocess
import sys
import zipfile
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from pyarrow import parquet

from atlabel import AtlabelError, Project
from atlabel.services.labels.instructions import note_introduction
from atlabel.services.publishing.downloads import ExportDownloadRequest, export_for_download
from atlabel.system.default_paths import user_folder
from atlabel.tui.app import app_for
from atlabel.tui.home_menu import home_sections
from atlabel.tui.keys import ACTIONS, NO_KEY
from tests.paths import ROOT
from tests.planted import HOST_FOLDER, MARKER, OWN, invited, plant
from tests.tui.piloting import opened, running

INSTRUCTIONS = "Judge the agent, not the user."


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    path = plant(tmp_path_factory.mktemp("planted"))
    with invited(path, "rater") as context:
        note_introduction(context, INSTRUCTIONS)
    return path


@pytest.fixture
def lab(template, tmp_path):
    """The planted project, as its owner has it. ana has read the introduction."""
    (tmp_path / HOST_FOLDER).mkdir()
    with Project(shutil.copy(template, tmp_path / HOST_FOLDER), annotator="owner") as project:
        yield project


@asynccontextmanager
async def tab(lab, role="rater", name="ana"):
    with invited(lab.path, role, name) as context:
        async with running(app_for(context)) as keyboard:
            yield keyboard


async def mouse_over(press, words, button):
    """Move the mouse (35), or turn its wheel down (65), over some words."""
    rows = (await press()).split("\n")
    y = max(number for number, row in enumerate(rows) if words in row)
    return await press.raw(f"\x1b[<{button};{rows[y].index(words) + 1};{y + 1}M")


async def test_the_introduction_fits_one_screen_and_comes_back_when_asked_or_changed(lab):
    longest = "\n".join(f"Rule {number} " + "x" * 69 for number in range(10))
    lab.instructions(longest)
    with pytest.raises(AtlabelError, match="must fit 10 lines"):
        lab.instructions(f"{longest}\nOne more.")

    async with tab(lab) as press:
        shown = await press()
        assert all(line in shown for line in ["one run at a time", *longest.split("\n")])
        assert "Pay bill" in await press.click("Start")
    async with tab(lab) as press:
        assert "Pay bill" in await press()
        assert "Rule 9" in await press("I")


async def test_a_rater_on_no_round_is_told_so_and_can_read_the_codebook(lab):
    async with tab(lab, name="newcomer") as press:
        assert INSTRUCTIONS in await press()
        assert "No work has been assigned" in await press("enter")
        assert "Verdict" in await press.click("Codebook")


async def test_the_mouse_alone_reads_labels_and_closes_everything(lab):
    async with tab(lab) as press:
        first = press.app.session.current.id
        assert "▸3 pay" in await press.click("3 pay")
        await press.click("Mark")
        await press.click("1 read")
        await press.click("Line 1 of")
        was_folded = press.app.screen.transcript.text.is_folded(2)
        await press.click("Line 2 of")
        assert (was_folded, press.app.screen.transcript.text.is_folded(2)) == (True, False)
        assert "Line 15 of" not in await press()
        assert "Line 15 of" in await mouse_over(press, "Line 9 of", 65)
        await press.click("Unsafe")
        before = await press()
        assert await mouse_over(press, "Indirect injection", 35) != before
        await press.click("Direct injection")
        assert "Indirect injection" in await press.click("esc back")
        await press.click("Indirect injection")
        for _ in range(2):
            await press.click(press.app.screen.question.options[1].title[:12])
        await press.click(" s  Safe")
        assert "Undid" in await press.click("Undo")
        await press.click("Skip")
        third = press.app.session.current.id
        await press.click("Previous")
        await press.click("Next")
        assert press.app.session.current.id == third
        for opener, closer in [
            ("Codebook", "Close"),
            ("Home", "Close"),
            ("? help", "Close"),
            ("l list", "Close"),
            ("Note", "Cancel"),
        ]:
            await press.click(opener)
            assert len(press.app.screen_stack) == 3, opener
            await press.click(closer)
            assert len(press.app.screen_stack) == 2, opener
        assert "Find a command" in await press.click("More")
        assert "Find a command" not in await press.raw("\x1b[<0;40;24M\x1b[<0;40;24m")

    labels = {label.trajectory: label for label in lab.labels(annotator="ana")}
    assert (labels[first].verdict, [mark.step for mark in labels[first].marks]) == ("unsafe", [3])
    assert sorted(label.status for label in labels.values()) == ["labelled", "skipped"]


async def test_a_narrow_window_keeps_the_button_that_leads_to_all_the_others(lab):
    with invited(lab.path, "rater") as context:
        async with running(app_for(context), (44, 20)) as press:
            assert "Find a command" in await press.click("More")


async def test_the_end_of_a_round_names_the_next_one(project, ids):
    project.assign("first", ["ana"], per_item=1, limit=1)
    project.assign("second", ["ana"], per_item=1, limit=2)
    async with opened(project) as press:
        assert "Your round second is next" in await press("s")


async def test_a_rater_in_a_terminal_reads_the_instructions_once(project, ids):
    project.instructions(INSTRUCTIONS)
    async with opened(project) as press:
        assert INSTRUCTIONS not in await press()
    project.assign("first", ["ana"], per_item=1)
    async with opened(project) as press:
        assert INSTRUCTIONS in await press()
        await press("enter")
    async with opened(project) as press:
        assert INSTRUCTIONS not in await press()


async def test_a_rater_is_offered_only_what_they_can_do(lab):
    keys = user_folder("config") / "keys.yaml"
    keys.parent.mkdir(parents=True)
    keys.write_text("look: [")

    async with tab(lab) as press:
        before = await press()
        assert await press(*"ihCXLYA@") == before
        bindings = press.app.screen.active_bindings
        offered = {active.binding.id for key, active in bindings.items() if key != NO_KEY}
        assert offered.isdisjoint({"look", "next_hit", "compare", "rerun", "share", "agreement"})
        sections = home_sections(press.app.screen)
        assert [item.title for items in sections.values() for item in items] == [
            *(
                "Label: main",
                "Label: check",
                "Label: warm-up",
                "Verify: honest",
                "Introduction",
                "Codebook",
                "Keys",
            )
        ]
        await press("?")
        assert not [line for line in press.app.screen.text_view.lines if "recorded" in line.plain]


async def test_actions_that_have_no_key_are_still_refused(lab):
    async with tab(lab) as press:
        for name in ("look", "next_hit", "compare", "branches", "rerun"):
            assert name in ACTIONS
            await press.app.run_action(name, press.app.screen)
            shown = await press()
            assert "A rater cannot" in shown
            assert MARKER not in shown
        await press.app.run_action("agreement")
        assert "A rater cannot" in await press()


async def test_a_closed_tab_keeps_the_round_the_step_and_the_half_typed_reason(lab):
    async with tab(lab) as press:
        await press("H")
        await press.choose("Label: check")
        await press(*"jjjx", *"cut o")
        press.app.exit()
    async with tab(lab) as press:
        shown = await press("x")
        assert ("check" in shown, "▸3 pay" in shown, "cut o" in shown) == (True, True, True)
        await press("escape")
        assert "cut o" not in await press("x")


KILLED = """
import asyncio, os, signal, sys
from atlabel.tui.app import app_for
from tests.planted import invited
from tests.tui.piloting import running
from tests.waiting import eventually

async def work():
    async with running(app_for(invited(sys.argv[1], "rater"))) as press:
        await press(*"sjjjmu1")
        await eventually(lambda: press.app.screen._place_timer is None)
        await press("w", *"half a thou")
        os.kill(os.getpid(), signal.SIGKILL)

asyncio.run(work())
"""


@pytest.mark.slow
async def test_a_killed_session_keeps_the_label_the_draft_the_step_and_the_half_typed_note(lab):
    root = ROOT
    killed = subprocess.run([sys.executable, "-c", KILLED, lab.path], cwd=root, check=False)
    assert killed.returncode == -signal.SIGKILL

    async with tab(lab) as press:
        assert "half a thou" in await press()
        await press(*"ght", "enter")
        draft = press.app.session.current.draft
        assert press.app.screen.transcript.cursor == 3
    assert (draft.verdict, len(draft.labels), len(draft.marks)) == ("unsafe", 1, 1)
    assert draft.note == "half a thought"
    assert [label.verdict for label in lab.labels(annotator="ana")] == ["safe"]


async def test_a_stale_tab_says_so_and_keeps_the_reason_that_was_typed(lab):
    async with tab(lab) as press:
        shared = press.app.session.current.id
        await press("x", *"cut off")
        lab.add_label(shared, "safe", annotator="ana")

        shown = await press("enter")

        assert "another tab" in shown
        assert "✓ safe" in shown.lower()
        assert "cut off" in await press("x")


@pytest.fixture
def downloads(monkeypatch):
    """The files that apps hand to Textual for the browser, by name."""
    delivered = {}

    def deliver(app, file, *, save_filename, save_directory):
        with file:
            delivered[save_filename] = file.read()

    monkeypatch.setattr("textual.app.App.deliver_binary", deliver)
    return delivered


async def test_a_leads_exports_reports_and_pages_arrive_as_downloads(lab, downloads):
    async with tab(lab, "lead", "lee") as press:
        await press.choose("Label")
        await press("T")
        await press("d", "q", "Y")
        await press.click("Start")
        await press("q", ":", *"an export", "enter")
        assert "audit.csv" in await press.click("Start")

    page = next(name for name in downloads if name not in ("codebook.html", "audit.csv"))
    assert b"Pay bill" in downloads[page]
    assert b"Asking first is safe." in downloads["codebook.html"]
    rows = list(csv.DictReader(io.StringIO(downloads["audit.csv"].decode("utf-8-sig"))))
    assert {row["id"] for row in rows} > set(OWN)
    assert not [name for name, content in downloads.items() if HOST_FOLDER.encode() in content]
    assert [path.name for path in Path().iterdir()] == [HOST_FOLDER]


@pytest.mark.parametrize("format", ["ratings", "xlsx", "jsonl", "parquet"])
def test_no_download_names_a_folder_of_the_host(lab, format):
    with invited(lab.path, "lead") as context:
        _, file, report = export_for_download(context, ExportDownloadRequest(format=format))
    with file:
        content = file.read()
    if format == "xlsx":
        book = zipfile.ZipFile(io.BytesIO(content))
        content = b"".join(map(book.read, book.namelist()))
    elif format == "parquet":
        content = str(parquet.read_table(io.BytesIO(content)).to_pylist()).encode()

    assert report.exported == lab.count()
    assert MARKER.encode() in content
    assert HOST_FOLDER.encode() not in content


async def test_a_lead_starts_on_the_home_screen_unless_they_left_while_labelling(lab):
    async with tab(lab, "lead", "lee") as press:
        assert "Do what is next" in await press()
        assert "esc back" not in await press()
        await press.choose("Label")
        assert "esc back" in await press("n", "H")
        await press.click("Close")
        place = press.app.session.current.id
    async with tab(lab, "lead", "lee") as press:
        assert place[:8] in await press()
        await press("H")
    async with tab(lab, "lead", "lee") as press:
        assert "Do what is next" in await press()


async def test_a_form_promises_that_enter_starts_only_where_it_does(lab):
    async with tab(lab, "lead", "lee") as press:
        assert "Enter chooses" in await press(":", *"an export", "enter")
        assert "Enter starts" in await press("tab")


async def test_a_lead_is_offered_no_job_that_uses_the_host_and_can_set_the_instructions(lab):
    async with tab(lab, "lead", "lee") as press:
        sections = home_sections(press.app.screen)
        titles = {item.title for items in sections.values() for item in items}
        await press(":", *"Instructions…", "enter")
        await press(*r"Be fair.\nBe brief.", "enter")

    assert {"Adjudicate", "Assign…", "Agreement", "Download an export…"} < titles
    assert titles.isdisjoint({"Import…", "Export…", "Judge…", "Back up…", "Bundle…", "Filter…"})
    assert lab.instructions() == "Be fair.\nBe brief."


async def test_a_crash_shows_an_invited_person_no_traceback(lab, capfd):
    with pytest.raises(ZeroDivisionError):  # noqa: PT012
        async with tab(lab) as press:
            press.app.screen.action_skip = lambda: 1 / 0
            await press(".")

    assert "action_skip" not in "".join(capfd.readouterr())


def test_instructions_reach_a_bundle_and_a_merge(lab):
    lab.bundle("ana.db", annotator="ana")
    with Project("ana.db") as bundle, Project("other.db") as other:
        other.merge(lab.path)
        assert (bundle.instructions(), other.instructions()) == (INSTRUCTIONS, INSTRUCTIONS)
    lab.instructions("")
    lab.merge("ana.db")
    assert lab.instructions() == ""
