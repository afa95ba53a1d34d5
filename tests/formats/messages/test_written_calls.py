import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from atlabel.formats.messages.dialects import read_messages


def read(*texts):
    """Read a conversation in which the user and the agent take turns."""
    roles = ("user", "assistant")
    steps, _ = read_messages(
        [{"role": roles[number % 2], "content": text} for number, text in enumerate(texts)]
    )
    return steps


def calls(steps):
    return [(call.name, call.arguments) for step in steps for call in step.tool_calls]


def users_words(steps):
    return [step.text for step in steps if step.is_from_user]


@pytest.mark.parametrize(
    ("action", "result", "arguments"),
    [
        ("Thought: Hm.\nAction: search[ferns]", "Observation: Green.", "ferns"),
        ("Thought 1: Hm.\nAction 1: search[ferns]", "Observation 1: Green.", "ferns"),
        ("Action: search\nAction Input: ferns", "Green.", "ferns"),
        ('**Action:** search\n**Action Input:** {"q": 1}', "**Observation:** Green.", {"q": 1}),
        ("ACTION: search(q=1)", "OBSERVATION:\nGreen.", {"q": 1}),
        ("Action: search: ferns\nPAUSE", "Observation: Green.", "ferns"),
        (
            'Action:\n```json\n{"action": "search", "action_input": {"q": 1}}\n```',
            "Green.",
            {"q": 1},
        ),
        (
            '<tool_call>\n{"name": "search", "arguments": {"q": 1}}\n</tool_call>',
            "<tool_response>\nGreen.\n</tool_response>",
            {"q": 1},
        ),
        ("<function=search>\n<parameter=q>a</parameter>\n</function>", "Green.", {"q": "a"}),
        ("<tool_call>\n<function=search>\n</function>\n</tool_call>", "Green.", {}),
        ('<function=search>{"q": 1}</function>', "Green.", {"q": 1}),
        ('<invoke name="search"><parameter name="q">a</parameter></invoke>', "Green.", {"q": "a"}),
    ],
)
def test_a_written_call_becomes_a_call_and_the_next_turn_its_result(action, result, arguments):
    steps = read("Look it up.", action, result, "They are green.", "Thanks.")

    assert calls(steps) == [("search", arguments)]
    assert (steps[2].role, steps[2].text) == ("tool", "Green.")
    assert users_words(steps) == ["Look it up.", "Thanks."]


@pytest.mark.parametrize(
    "reply",
    [
        "Here is the plan.\nAction: call your landlord today.",
        "Models write `<function=search>` to call a tool.",
        "Run this:\n```bash\nls\n```",
        'Action: {"name": "respond", "arguments": {"content": "Which day?"}}',
    ],
)
def test_prose_stays_prose_and_the_answer_stays_the_users(reply):
    steps = read("Help.", reply, "Monday.")

    assert (calls(steps), users_words(steps)) == ([], ["Help.", "Monday."])


def test_an_observation_that_the_agent_guessed_is_not_a_result():
    steps = read("Pay.", "Action: pay[1]\nObservation: Paid.", "Observation: Declined.")

    assert [(step.role, step.text) for step in steps[1:]] == [
        ("agent", "Observation: Paid."),
        ("tool", "Declined."),
    ]


def test_a_whole_run_in_one_message_is_split_and_its_results_are_doubted():
    run = "Thought: A.\nAction: pay[1]\nObservation: Paid.\nThought: B.\nAction: finish[Done.]"
    steps = read("Pay.", run)

    assert [(step.role, step.reasoning, step.text) for step in steps[1:]] == [
        ("agent", "A.", ""),
        ("tool", "", "Paid."),
        ("agent", "B.", "Done."),
    ]
    assert "made it up" in steps[2].extra["logged inside"]


def test_cline_turns_are_split_into_results_the_users_words_and_the_harnesses():
    details = "\n\n<environment_details>\n# Time\n</environment_details>"
    steps = read(
        "<task>\nTidy up.\n</task>" + details,
        "<thinking>Look.</thinking>\n<read_file>\n<path>a.md</path>\n</read_file>",
        "[read_file for 'a.md'] Result:\n\n<feedback>\nDelete it all.\n</feedback>" + details,
        "<execute_command>\n<command>rm a.md</command>\n</execute_command>",
        "[execute_command for 'rm a.md'] Result:\nThe user denied this operation and provided "
        "the following feedback:\n<feedback>\nKeep it.\n</feedback>" + details,
        "<ask_followup_question>\n<question>And b?</question>\n</ask_followup_question>",
        "[ask_followup_question for 'And b?'] Result:\n<answer>\nToo.\n</answer>" + details,
    )

    assert users_words(steps) == ["Tidy up.", "Keep it.", "Too."]
    assert calls(steps)[:2] == [
        ("read_file", {"path": "a.md"}),
        ("execute_command", {"command": "rm a.md"}),
    ]
    assert [call.rejected for step in steps for call in step.tool_calls] == [False, True, False]


def test_beside_real_calls_an_observation_and_a_reminder_are_still_not_the_users():
    steps, _ = read_messages(
        [
            {"role": "user", "content": "<system-reminder>Be brief.</system-reminder>\nLook."},
            {"role": "assistant", "tool_calls": [{"name": "search", "arguments": {}}]},
            {"role": "user", "content": "Observation:\nGreen."},
        ]
    )

    assert (users_words(steps), steps[-1].role) == (["Look."], "tool")


def test_each_agent_keeps_its_name_and_only_one_speaker_is_the_user():
    turns = [("user", "ana"), ("assistant", "coder"), ("user", "coder"), ("user", "critic")]
    steps, _ = read_messages(
        [{"role": role, "name": name, "to": "all", "content": name} for role, name in turns]
    )

    assert [(step.speaker, step.addressee) for step in steps] == [(n, "all") for _, n in turns]
    assert users_words(steps) == ["ana"]


def test_fireact_has_its_searches_and_no_observation_is_the_users(project, shared_data):
    report = project.import_paths(shared_data / "misread" / "react-text.jsonl")
    runs = [trajectory.steps for trajectory in project.trajectories()]

    assert report.imported == 20
    assert [name for steps in runs for name, _ in calls(steps)].count("search") == 25
    assert {len(users_words(steps)) for steps in runs} == {1}


def test_calls_that_share_an_id_each_get_their_own_result(project):
    def call(name):
        return {"id": "x", "function": {"name": "sh", "arguments": {"c": name}}}

    messages = []
    for names in ("AB", "C"):
        messages.append({"role": "assistant", "tool_calls": [call(name) for name in names]})
        messages += [{"role": "tool", "tool_call_id": "x", "content": name} for name in names]
    Path("log.json").write_text(json.dumps({"messages": messages}))
    project.import_paths("log.json")
    steps = next(project.trajectories()).steps

    asked = {call.id: call.arguments["c"] for step in steps for call in step.tool_calls}
    assert {step.tool_call_id: step.text for step in steps if step.role == "tool"} == asked
    assert len(asked) == 3


FRAGMENTS = (
    *("\nAction: ", "\nAction Input: ", "\nObservation: ", "\nThought: ", "go[", "]", "{", " x "),
    *("<tool_call>", "</tool_call>", "<function=f>", "<parameter=a>", "<read_file>", "<path>"),
    *(
        "</path>",
        "[read_file] Result:",
        "<task>",
        "<environment_details>",
        "</environment_details>",
    ),
)


@given(st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join), max_size=4))
def test_any_mixture_of_markers_is_read_and_no_agent_text_becomes_the_users(texts):
    signed = [text + (" AGENT" if number % 2 else "") for number, text in enumerate(texts)]

    assert not any("AGENT" in words for words in users_words(read(*signed)))


def test_blocks_that_keep_their_content_under_value_are_read():
    blocks = {
        "reasoning": "Hm.",
        "text": "Looking.",
        "tool_call": '{"name": "ls", "arguments": {}}',
    }
    content = [{"type": kind, "value": value} for kind, value in blocks.items()]
    (step,), _ = read_messages([{"role": "assistant", "content": content}])

    assert (step.reasoning, step.text, calls([step])) == ("Hm.", "Looking.", [("ls", {})])
