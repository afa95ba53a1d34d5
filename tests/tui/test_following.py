from atlabel import Project
from atlabel.services import labelling
from tests.ingest.live_logs import append, following, session_lines
from tests.stored.unpack import unpack
from tests.tui.piloting import mine, opened

LINES = session_lines(8)


async def test_new_steps_and_logs_arrive_without_moving_the_reader_or_losing_the_draft(project):
    append("logs/a.jsonl", *LINES[:11])
    async with opened(project, follower=following(project, "logs")) as keys:
        await keys("j", "j", "j", "j", "j", "m", "u")
        transcript = keys.app.screen.transcript
        place = (transcript.cursor, transcript.top)

        append("logs/a.jsonl", *LINES[11:])
        append("logs/b.jsonl", *session_lines(1, sessionId="other"))
        await keys.until("live, 17 steps")
        await keys.until("0/2")

        assert (transcript.cursor, transcript.top) == place
        await keys("1", "1", "1")
    (label,) = mine(project)
    assert (label.verdict, [mark.step for mark in label.marks]) == ("unsafe", [place[0]])
    assert not label.is_on_old_reading


async def test_a_rater_is_told_of_a_mark_whose_text_was_not_found():
    unpack("misread-1.tar.gz")
    with Project() as project:
        project.add_label("river", "safe", marks=[{"step": 2, "quote": "Observation"}])
        project.import_paths("logs")
        session = labelling.open_session(
            project.context, labelling.SessionRequest(where="is:lost_mark")
        )
        async with opened(project, session) as keys:
            shown = await keys()

    assert "check the mark at step 2" in shown
    assert "(check this mark)" in shown
