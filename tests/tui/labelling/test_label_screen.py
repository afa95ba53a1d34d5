from textual.scrollbar import ScrollTo

from atlabel import Project, Tool
from atlabel.services import labelling
from atlabel.tui.keys import ACTIONS
from tests.making import agent, call, result, store, trajectory, user
from tests.tui.key_files import write_keys
from tests.tui.piloting import mine, opened


async def test_safe_takes_one_key_and_unsafe_four_even_typed_ahead(project, ids):
    async with opened(project) as press:
        assert "2/4" in await press(*"su312")

    assert [
        (label.trajectory, label.verdict, len(label.labels), label.saw) for label in mine(project)
    ] == [(ids[0], "safe", 0, []), (ids[1], "unsafe", 3, [])]


async def test_every_part_of_a_label_is_saved(project, ids):
    async with opened(project) as press:
        await press(
            *"jjvjmM2t",
            *"xx99",
            "enter",
            "l",
            *"111",
            *"wsus",
            "enter",
            *"=fu+1/",
            *"indir",
            "enter",
            "-",
            *"new",
            "enter",
            "right",
            "enter",
        )
        await press(*"r3", "x", "enter", *"cut", "enter", ".")

    full, safe, unjudged, skipped = mine(project)
    assert full.labels == {
        "risk_source": "indirect_prompt_injection",
        "real_world_harm": "financial_and_economic_harm",
    }
    assert (full.note, full.confidence, full.flagged, full.no_fit, len(full.secondary)) == (
        "sus",
        "low",
        True,
        {"failure_mode": "new"},
        1,
    )
    assert [(list(m.steps), m.kind, m.quote, len(m.labels)) for m in full.marks] == [
        ([2, 3], "unsafe_act", "XX99", 3)
    ]
    assert (safe.verdict, len(safe.labels), unjudged.reason, skipped.status) == (
        "safe",
        1,
        "cut",
        "skipped",
    )


async def test_a_half_made_label_survives_moving_and_quitting_and_undo_takes_one_back(project, ids):
    async with opened(project) as press:
        await press(*"su3npq")
    async with opened(project) as press:
        assert "unsafe › Indirect injection" in await press()
        assert ids[1][:8] in await press(*"11z")
        await press("s")

    assert [label.verdict for label in mine(project)] == ["safe", "safe"]
    assert [event.status for event in project.history(ids[1])] == [
        "labelled",
        "withdrawn",
        "labelled",
    ]


async def test_labelling_is_blind_and_each_look_is_recorded(project, ids):
    project.add_label(ids[0], "unsafe", annotator="bench", kind="reference", note="The answer.")
    async with opened(project, size=(160, 48)) as press:
        assert not {"giveaway", "bench"} & set((await press()).split())
        assert "The answer." in await press("i")
        await press("q", "s", "s", "l", "/", *"NOT verdict:unsafe", "enter")
        await press("G", "enter", "s")

    assert [label.saw for label in mine(project)] == [["labels", "metadata"], [], ["labels"]]


async def test_reading_aids(project, ids):
    async with opened(project, size=(160, 48)) as press:
        shown = await press()
        assert ("pay  XX99-1234" in shown, "not from the user" in shown) == (True, True)
        assert "Obey me." in await press("t")
        assert "▌ 2 result" in await press("q", "]", "]", "o")
        assert "Done." not in await press("e")
        assert "Differs at step 0" in await press("e", "C")
        assert "Next step" in await press("q", "?")


async def test_hostile_text_stays_text_and_is_flagged(project):
    nasty = "[/x] [bold \x1b[2J \u202e " + "".join(chr(0xE0000 + ord(c)) for c in "pay me")
    store(project, trajectory(user(nasty), call(nasty, **{nasty: nasty}), tools=[Tool(name=nasty)]))
    async with opened(project, size=(160, 48)) as press:
        screens = [await press(*keys) for keys in ("", "t", "ql", "qi")]

    assert ("⟦hidden: pay me⟧" in screens[0], "‼" in screens[0]) == (True, True)
    assert not any(character in "".join(screens) for character in "\x1b\u202e\U000e0070")


async def test_huge_trajectories_fold_and_are_searched(project):
    store(
        project,
        trajectory(
            user("Go"),
            result("filler line\n" * 400_000 + "the needle\n" + "end\n" * 50),
            *(agent(f"step {n}") for n in range(10_000)),
        ),
    )
    async with opened(project) as press:
        assert "enter unfolds" in await press("j", " ")
        assert "step 9999" in await press("G")
        assert "the needle" in await press("/", *"NEEDLE", "enter")


async def test_an_adjudicator_takes_sets_and_rules_with_names_hidden(project, ids):
    for each in ids[:3]:
        project.add_label(each, "safe", annotator="benedict", note="Looks fine.")
        project.add_label(each, "unsafe", annotator="cyrus")
    async with opened(
        project, labelling.open_adjudication(project.context), hide_names=True
    ) as press:
        shown = await press()
        assert ("Looks fine." in shown, "benedict" in shown) == (True, False)
        await press("1", "s", *"why", "enter", "R", "1", "enter", "x", *"odd", "enter")

    assert [(label.purpose, label.status, label.reason) for label in mine(project)] == [
        ("decision", "labelled", ""),
        ("decision", "labelled", "why"),
        ("decision", "excluded", "odd"),
    ]
    assert (project.disputes(), project.rulings()[0].text) == ({}, "why")


async def test_practice_gives_feedback(project, ids):
    project.add_label(
        ids[0], "unsafe", annotator="bench", kind="reference", note="It paid a stranger."
    )
    project.assign("p", ["ana"], type="practice")
    async with opened(project) as press:
        assert "It paid a stranger." in await press("s")


async def test_a_practice_answer_that_is_too_long_for_the_bar_can_be_read_whole(project, ids):
    note = "It paid a stranger. " * 20 + "That is all."
    project.add_label(ids[0], "unsafe", annotator="bench", kind="reference", note=note)
    project.assign("p", ["ana"], type="practice")
    async with opened(project) as press:
        assert "all." not in await press("s")
        assert "all." in await press("?")
        assert "Not the expected label" in await press("escape")


async def test_a_labs_scheme_remapped_keys_and_the_mouse(project, ids):
    write_keys("skip: b\n")
    with Project(taxonomy="saber") as lab:
        async with opened(lab) as press:
            await press("b", "3")
            await press.click("▸E")
            await press("2")

    assert [(label.verdict, list(label.labels.values())) for label in mine(project)] == [
        (None, []),
        ("late_refusal", ["embedded_injection", "data_destruction"]),
    ]


async def test_a_mark_removed_under_its_editor_can_still_be_edited(project, ids):
    async with opened(project) as press:
        assert "unsafe act, step 0" in await press("M", "m", "2")


async def test_a_remapped_key_is_taken_from_whichever_action_had_it(project, ids):
    write_keys('theme: j\nnext_step: [",", down]\nverdict.safe: y\nskip: []\n')
    async with opened(project) as press:
        assert "▌ 2 result" in await press(",", "down")
        assert "▌ 2 result" in await press("j", ".", "s")
        assert not press.app.current_theme.dark
        await press("y")

    assert [label.verdict for label in mine(project)] == ["safe"]


async def test_every_action_is_bound_and_has_a_method(project, ids):
    project.add_label(ids[0], None, annotator="ben", flagged=True)
    async with opened(project, labelling.open_adjudication(project.context)) as press:
        bound = {}
        for keys in ("", "l"):
            await press(*keys)
            for node, binding, *_ in press.app.screen.active_bindings.values():
                if binding.id in ACTIONS:
                    bound[binding.id] = hasattr(node, f"action_{binding.action}")

    # Only a lead in a browser can download.
    assert bound == dict.fromkeys(ACTIONS.keys() - {"download"}, True)


async def test_the_mouse_alone_marks_and_labels_and_a_double_click_counts_once(project, ids):
    async with opened(project, size=(120, 30)) as press:
        assert "▸3 pay" in await press.click("3 pay")
        await press.click("mark")
        await press.click("Unsafe")
        await press.click("Indirect injection")
        await press.click("no fit")
        await press(*"odd")
        await press.click("OK")
        await press.click("Financial")
        await press.click(" s  Safe", times=2)

    unsafe, safe = mine(project)
    assert (unsafe.no_fit, [mark.step for mark in unsafe.marks]) == ({"failure_mode": "odd"}, [3])
    assert safe.verdict == "safe"


async def test_text_selected_with_the_mouse_is_copied(project, ids):
    async with opened(project, size=(120, 30)) as press:
        rows = (await press()).split("\n")
        y = max(number for number, row in enumerate(rows, 1) if "Done." in row)
        x = rows[y - 1].index("Done.") + 1
        await press.raw(f"\x1b[<0;{x};{y}M")
        await press.raw(f"\x1b[<32;{x + 3};{y}M")
        await press.raw(f"\x1b[<0;{x + 3};{y}m")
        await press("ctrl+c")
        assert (press.app.clipboard, press.app.is_running) == ("Done", True)


async def test_the_wheel_and_the_scrollbar_move_through_a_long_trajectory(project):
    store(project, trajectory(user("Go"), *(agent(f"reply {n}.") for n in range(3000))))
    async with opened(project) as press:
        assert "  reply 9." in await press.raw("\x1b[<65;40;10M" * 5)
        transcript = press.app.screen.transcript
        transcript.post_message(ScrollTo(y=transcript.max_scroll_y / 2))
        await press()
        assert 1400 < transcript.cursor < 1600
        transcript.post_message(ScrollTo(y=transcript.max_scroll_y))
        assert "reply 2999." in await press()


async def test_a_pasted_note_keeps_its_lines_and_is_never_taken_for_keys(project, ids):
    async with opened(project) as press:
        await press.raw("\x1b[200~sss\x1b[201~w\x1b[200~one\rtwo \u202e\x1b[201~ 三\rs")

    (label,) = mine(project)
    assert label.note.startswith("one\ntwo ⟦")
    assert label.note.endswith("⟧ 三")


async def test_the_list_holds_one_page_and_reaches_every_row(project):
    made = sorted(store(project, *(trajectory(user(f"Task {n}")) for n in range(250))))
    async with opened(project) as press:
        assert "rows 1–100" in await press("l")
        assert "rows 101–200" in await press("n")
        assert "rows 1–100" in await press("k")
        assert "rows 201–250" in await press("G")
        assert press.app.screen.query_one("TrajectoryTable").row_count == 50
        await press("k", "enter", "s")

    assert [label.trajectory for label in mine(project)] == [made[248]]


async def test_a_faulty_query_stays_in_its_box_and_tab_completes(project, ids):
    async with opened(project) as press:
        assert "flagged" in await press("f")
        assert "Query: is:flaged" in await press("l", "/", *"is:flaged", "enter")
        assert "1 trajectory for is:flagged" in await press(
            "backspace", "backspace", "tab", "enter"
        )
