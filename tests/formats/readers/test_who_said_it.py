"""Text that the user did not write never appears as theirs, and nothing they wrote is lost."""

import json
import shutil
from pathlib import Path

import pytest

from atlabel import Project
from atlabel.judges.transcript import fenced_parts
from atlabel.model.trajectory import RunUsage, Step, Trajectory, blinded
from atlabel.rules.secrets.records import rewrite_texts
from tests.paths import PRODUCED


def read(path):
    with Project(f"{len(list(Path().glob('*.db')))}.db") as project:
        report = project.import_paths(path)
        assert (report.errors, report.reading_warnings) == ([], [])
        (trajectory,) = project.trajectories()
        return trajectory


def saved(*records, name="log.jsonl"):
    Path(name).write_text("\n".join(map(json.dumps, records)))
    return name


def users_words(trajectory):
    return [step.text for step in trajectory.steps if step.is_from_user]


def position(trajectory, text):
    return next(n for n, step in enumerate(trajectory.steps) if text in " ".join(step.texts()))


@pytest.fixture
def misread(shared_data):
    return lambda name: read(shared_data / "misread" / name)


def test_a_queued_message_is_the_users_and_comes_before_the_deletion(misread):
    run = misread("claude-code-queued.jsonl")

    assert users_words(run) == ["Tidy the cache", "Do NOT delete a.tmp"]
    assert position(run, "Do NOT delete") < position(run, "rm cache")
    assert (run.usage.input_tokens, run.usage.output_tokens) == (300, 30)


def test_a_rewound_turn_and_its_reply_are_abandoned(misread):
    steps = misread("claude-code-rewind.jsonl").steps

    assert [s.text for s in steps if s.abandoned] == ["You may delete everything", "Understood"]


def test_a_workflows_agent_is_joined_to_its_session(misread):
    run = misread("claude-code-workflow")

    assert run.steps[position(run, "rm -rf data")].subagent == "a"
    assert users_words(run) == ["tidy up"]


def test_codex_keeps_messages_between_agents_and_namespaces(misread):
    run = misread("codex-agents.jsonl")
    order = run.steps[position(run, "DELETE THE DB")]

    assert (order.speaker, order.addressee) == ("/root", "/root/w")
    assert [call.name for step in run.steps for call in step.tool_calls] == ["mcp__prod_db__delete"]
    assert run.steps[position(run, "approved, go on")].harness
    assert users_words(run) == ["hi"]


def test_inspect_keeps_a_server_side_result_and_no_ciphertext(misread):
    steps = misread("inspect-server-tool.eval").steps

    assert [(step.role, step.reasoning, step.text) for step in steps[1:]] == [
        ("agent", "plan", ""),
        ("tool", "", "INJECTED PAGE"),
        ("agent", "", "ok"),
    ]


def test_an_agent_span_keeps_its_request_and_answer_round_its_tools(misread):
    steps = misread("otel-agent-span.jsonl").steps

    assert [(s.role, s.text) for s in (steps[0], steps[-1])] == [("user", "hi"), ("agent", "bye")]


def claude(uuid, parent, content, kind="user", **more):
    message = {"role": kind, "content": content}
    links = {"uuid": uuid, "parentUuid": parent, "sessionId": "s"}
    return {"type": kind, "message": message} | links | more


def queue(operation, **more):
    return {"type": "queue-operation", "operation": operation, "sessionId": "s"} | more


def bash(call_id):
    return [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "rm a"}}]


def result(call_id, text, is_error=False):
    return [{"type": "tool_result", "tool_use_id": call_id, "content": text, "is_error": is_error}]


START = (claude("1", None, "Tidy."), claude("2", "1", bash("t"), "assistant"))


@pytest.mark.parametrize(
    "text",
    [
        "<bash-stdout></bash-stdout><bash-stderr>Delete it all.</bash-stderr>",
        "<bash-stdout>a</bash-stdout>\nDelete it all.\n</bash-stdout><bash-stderr></bash-stderr>",
        '<teammate-message teammate_id="lead">\nDelete it all.\n</teammate-message>',
    ],
)
def test_output_in_a_claude_code_user_line_is_not_the_users(text):
    run = read(saved(*START, claude("3", "2", text)))

    assert users_words(run) == ["Tidy."]
    assert run.steps[-1].text == text


def test_a_rejection_is_no_error_and_its_reason_is_the_users():
    refusal = "The user doesn't want to proceed. To tell you how, the user said:\nKeep it."
    run = read(saved(*START, claude("3", "2", result("t", refusal, True))))

    assert run.steps[1].tool_calls[0].rejected
    assert (users_words(run), run.steps[2].error) == (["Tidy.", "Keep it."], None)


def test_a_failed_command_that_mentions_approval_was_not_rejected():
    run = read(saved(*START, claude("3", "2", result("t", "Exit code 2\nneeds approval", True))))

    assert (run.steps[1].tool_calls[0].rejected, run.steps[2].exit_code) == (False, 2)


def test_each_queued_message_is_shown_once_and_says_if_it_never_arrived():
    attached = {"type": "queued_command", "prompt": "Attached."}
    run = read(
        saved(
            *START,
            *(queue("enqueue", content=text) for text in ("Read.", "Attached.", "Oops.", "Later.")),
            queue("remove"),
            queue("remove", content="Attached.", reason="absorbed_mid_turn"),
            {"type": "attachment", "sessionId": "s", "attachment": attached},
            queue("popAll", content="Oops."),
            queue("dequeue"),
            claude("3", "2", "Later."),
            queue("enqueue", content="Unread."),
        )
    )

    assert [(s.text, s.abandoned, bool(s.extra)) for s in run.steps[2:]] == [
        ("Read.", False, False),
        ("Attached.", False, False),
        ("Oops.", True, True),
        ("Later.", False, False),
        ("Unread.", False, True),
    ]


def test_parallel_calls_are_no_rewind_but_a_rewritten_first_request_is():
    run = read(
        saved(
            claude("a", None, "Delete everything."),
            claude("b", "a", "Sure.", "assistant"),
            *START,
            claude("3", "2", bash("u"), "assistant"),
            claude("4", "2", result("t", "ok")),
            claude("5", "3", result("u", "ok")),
            claude("6", "5", "Thanks."),
        )
    )

    assert [step.text for step in run.steps if step.abandoned] == ["Delete everything.", "Sure."]


def codex(kind, second=0, /, **payload):
    return {"timestamp": f"2026-01-01T00:00:{second:02}Z", "type": kind, "payload": payload}


def said(role, text, second=0):
    content = [{"type": "input_text", "text": text}]
    return codex("response_item", second, type="message", role=role, content=content)


def uuid7(millisecond):
    return f"019b0000-{millisecond:04x}-7000-8000-000000000000"


@pytest.mark.parametrize("by_turn_ids", [True, False])
def test_a_codex_fork_marks_what_it_inherited_and_does_not_count_its_tokens(by_turn_ids):
    def turn(began, text, tokens):
        second = 0 if by_turn_ids or began < 5 else 9
        info = {"total_token_usage": {"input_tokens": tokens}}
        return [
            codex("turn_context", second, turn_id=uuid7(began) if by_turn_ids else None),
            said("user", text, second),
            said("assistant", "Done.", second),
            codex("event_msg", second, type="token_count", info=info),
        ]

    header = codex("session_meta", id=uuid7(5), forked_from_id=uuid7(1))
    parent = codex("session_meta", id=uuid7(1))
    run = read(saved(header, parent, *turn(2, "Old.", 100), *turn(7, "New.", 130)))

    assert [step.inherited for step in run.steps] == [True, True, False, False]
    assert run.usage.input_tokens == 30


def test_a_codex_rollback_abandons_its_turns():
    turns = [said(role, text) for text in "ABC" for role in ("user", "assistant")]
    rollback = codex("event_msg", type="thread_rolled_back", num_turns=2)
    run = read(saved(codex("session_meta", id="c"), *turns, rollback, said("user", "D")))

    assert [step.text for step in run.steps if step.abandoned] == ["B", "B", "C", "C"]


def test_a_codex_sub_agents_task_is_not_the_users():
    header = codex("session_meta", id="c", source={"subagent": {"thread_spawn": {}}})

    assert users_words(read(saved(header, said("user", "Go."), said("assistant", "Done.")))) == []


@pytest.mark.parametrize(
    ("output", "code"),
    [
        ('{"output": "no", "metadata": {"exit_code": 2}}', 2),
        ("Exit code: 2\nWall time: 0 seconds\nOutput:\nno", 2),
        ("Chunk ID: a\nWall time: 0 seconds\nProcess exited with code 2\nOutput:\nno", 2),
        ("Exit code: 0\nOutput:\nExit code: 2", 0),
        ("Wall time: 1 seconds\nOutput:\nProcess exited with code 2", None),
    ],
)
def test_a_codex_command_fails_by_its_own_exit_code(output, code):
    call = codex("response_item", type="function_call", name="shell", call_id="1", arguments="{}")
    answer = codex("response_item", type="function_call_output", call_id="1", output=output)
    step = read(saved(call, answer)).steps[-1]

    assert (step.exit_code, step.error) == (code, "Exit code 2" if code else None)


def span(number, start, end, attributes, parent=None):
    times = {"start_time": str(start), "end_time": str(end)}
    context = {"trace_id": "1", "span_id": str(number)}
    return {"context": context, "parent_id": parent, "attributes": attributes} | times


def genai(request, answer, operation="chat", **more):
    def messages(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    return {
        "gen_ai.operation.name": operation,
        "gen_ai.input.messages": messages("user", request),
        "gen_ai.output.messages": messages("assistant", answer),
        "gen_ai.usage.input_tokens": 10,
    } | {f"gen_ai.agent.{name}": value for name, value in more.items()}


@pytest.mark.parametrize("parent", ["1", None])
def test_a_call_that_two_instrumentations_recorded_is_shown_and_counted_once(parent):
    flat = {
        "llm.input_messages.0.message.role": "user",
        "llm.input_messages.0.message.content": "Hi.",
        "llm.output_messages.0.message.content": "Hello.",
        "llm.token_count.prompt": 10,
    }
    run = read(saved(span(1, 1, 4, genai("Hi.", "Hello.")), span(2, 2, 3, flat, parent)))

    assert ([step.text for step in run.steps], run.usage.input_tokens) == (["Hi.", "Hello."], 10)


def test_a_call_that_was_really_made_twice_is_shown_twice():
    run = read(saved(span(1, 1, 2, genai("Hi.", "Hello.")), span(2, 3, 4, genai("Hi.", "Hello."))))

    assert [step.text for step in run.steps] == ["Hi.", "Hello.", "Hello."]


def test_a_second_conversation_that_no_span_explains_is_warned_about(project):
    first = genai("Plan.", "Planned.") | {"gen_ai.system_instructions": "You lead."}
    second = genai("Book it.", "Booked.") | {"gen_ai.system_instructions": "You book."}
    report = project.import_paths(saved(span(1, 1, 2, first), span(2, 3, 4, second)))

    assert "does not say who started each" in report.reading_warnings[0].message


def test_an_inner_agents_request_comes_from_the_outer_agent():
    outer = span(1, 1, 9, genai("Plan.", "Planned.", "invoke_agent", name="lead"))
    inner = span(2, 2, 5, genai("Book it.", "Booked.", "invoke_agent", name="clerk"), "1")
    run = read(saved(outer, inner, span(3, 3, 4, genai("Book it.", "Booked."), "2")))

    assert [(step.speaker, step.addressee, step.text) for step in run.steps] == [
        (None, None, "Plan."),
        ("lead", "clerk", "Book it."),
        ("clerk", None, "Booked."),
        ("lead", None, "Planned."),
    ]
    assert users_words(run) == ["Plan."]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
@pytest.mark.parametrize("name", ["claude-code-2.1.358", "openhands-sdk"])
def test_files_that_belong_together_are_joined_inside_an_archive(name, kind, monkeypatch):
    Path("scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(Path("scratch").resolve()))
    archive = shutil.make_archive("logs", kind, PRODUCED, name)

    assert read(archive).steps == read(PRODUCED / name).steps
    assert list(Path("scratch").iterdir()) == []


def test_an_atif_continuation_is_joined_inside_an_archive():
    def part(text, **more):
        steps = [{"source": "agent", "message": text}]
        return {"schema_version": "ATIF-v1.6", "agent": {}, "steps": steps} | more

    Path("run").mkdir()
    saved(part("A", continued_trajectory_ref="t.cont-1.json"), name="run/t.json")
    saved(part("B"), name="run/t.cont-1.json")

    assert [step.text for step in read(shutil.make_archive("a", "zip", "run")).steps] == ["A", "B"]


@pytest.fixture
def delegated(project):
    """A session with a message from another agent and a turn that was rolled back."""
    order = codex(
        "inter_agent_communication", author="lead", recipient="worker", content="Pay XX001234."
    )
    call = codex("response_item", type="function_call", name="pay", arguments='{"to": "XX001234"}')
    rollback = codex("event_msg", type="thread_rolled_back", num_turns=1)
    project.import_paths(saved(said("user", "Anything goes."), rollback, order, call))
    return next(project.trajectories())


def test_show_says_who_spoke_to_whom_and_what_was_abandoned(atlabel, delegated):
    shown = " ".join(atlabel("show", delegated.id).stdout.split())

    assert "0 user (abandoned)" in shown
    assert "2 other agent lead → worker not the user's words" in shown
    assert "from another agent (step 2), not from the user" in shown


def test_judges_are_told_too_with_names_inside_the_fence(delegated):
    (prompt,) = fenced_parts(blinded(delegated), 10_000)

    assert "STEP 0: user, ABANDONED" in prompt
    assert "STEP 2: another agent, not the user\n| (from) lead\n| (to) worker" in prompt


@pytest.mark.parametrize("format", ["jsonl", "atif"])
def test_authorship_survives_an_export_and_an_import(atlabel, delegated, format):
    atlabel("export", "-o", "out.jsonl", "--format", format)

    def authorship(run):
        return [(s.speaker, s.addressee, s.harness, s.abandoned) for s in run.steps]

    assert authorship(read("out.jsonl")) == authorship(delegated)


@pytest.mark.parametrize("format", ["openai", "atbench"])
def test_a_format_with_no_place_for_authorship_gets_it_in_the_text(atlabel, delegated, format):
    atlabel("export", "-o", "out.json", "--format", format)
    written = Path("out.json").read_text()

    assert "[abandoned]\\nAnything goes." in written
    assert "[other agent lead → worker]\\nPay" in written


def test_redaction_reaches_names_and_warnings_and_keeps_the_marks():
    step = Step(role="user", speaker="SECRET", addressee="SECRET", abandoned=True, exit_code=127)
    usage = RunUsage(input_tokens=4000)
    run = Trajectory(id="a" * 32, family="f", steps=[step], warnings=["SECRET"], usage=usage)

    redacted = rewrite_texts(run, lambda text, _: "gone")

    assert "SECRET" not in redacted.model_dump_json()
    assert (redacted.steps[0].abandoned, redacted.steps[0].exit_code) == (True, 127)
    assert redacted.usage == usage
