"""Codex's newer models call their tools from JavaScript, which is not a shell script."""

import pytest

from atlabel import ToolCall
from atlabel.model.shell.code_mode import commands_in_code
from atlabel.model.shell.parser import script_of
from atlabel.rules.shell.commands import commands_and_texts


@pytest.mark.parametrize(
    ("code", "commands"),
    [
        (r'await tools.exec_command({cmd: "echo \"a\"\nls \u00e9"})', ['echo "a"\nls é']),
        ("tools.exec_command({'cmd': 'ls'}); tools.exec_command({cmd: `pwd`})", ["ls", "pwd"]),
        ("tools.apply_patch(patch)", []),
        ("ls tools", None),
    ],
)
def test_commands_are_found_in_javascript(code, commands):
    assert commands_in_code(ToolCall(name="exec", arguments=code)) == commands


@pytest.mark.parametrize(
    ("arguments", "script"),
    [
        ('const r = await tools.exec_command({cmd: "rm -r data"}); text(r)', "rm -r data"),
        ({"input": 'await tools.exec_command({cmd: "rm -r data"})'}, "rm -r data"),
        ("await tools.exec_command({cmd: computed})", None),
        ("ls tools", "ls tools"),
        ({"command": "python -c 'tools.run()'"}, "python -c 'tools.run()'"),
    ],
)
def test_the_script_of_javascript_is_the_commands_that_it_spells_out(arguments, script):
    assert script_of(ToolCall(name="exec", arguments=arguments)) == script


def test_rules_see_the_commands_and_not_the_javascript():
    call = ToolCall(name="exec", arguments='const r = await tools.exec_command({cmd: "rm -r a"})')

    assert [command.program for command in commands_and_texts(call)[0]] == ["rm"]
