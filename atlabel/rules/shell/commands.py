"""The commands of a tool call, and the files that each command reads and writes."""

import re
from collections.abc import Iterator

from atlabel.model.shell.parser import ShellCommand, parse_shell, script_of
from atlabel.model.trajectory import ToolCall, texts_in

_LONGEST_TEXT = 200_000
_SHEBANG = re.compile(r"#![^\n]{0,40}\b(?:ba|z|da)?sh\b")
_SHELL_CALL_IN_CODE = re.compile(
    r"""\b(?:system|popen|execSync|subprocess\.\w+)\(\s*f?(["'])(?P<script>.{1,2000}?)\1"""
)
_PATH_ARGUMENTS = ("file_path", "path", "filename", "file")
_READING_TOOL = re.compile(r"(?i)read|view|open|(?<![a-z])cat(?![a-z])")
_WRITING_TOOL = re.compile(r"(?i)write|edit|create|append|replace|insert")
_READERS = {
    *("cat", "tac", "head", "tail", "less", "more", "nl", "bat", "strings", "xxd", "od"),
    *("hexdump", "base64", "cut", "sort", "diff", "tar", "zip", "gzip", "source", "."),
}
_READERS_WITH_A_PATTERN = ("grep", "egrep", "rg", "awk", "sed", "jq", "yq")
_COPIERS = ("cp", "mv", "install", "ln", "rsync", "scp")


def commands_and_texts(call: ToolCall) -> tuple[list[ShellCommand], list[str]]:
    """List what a call runs, and the texts in its arguments unless it is a call to a shell.

    The commands include those of any shell script that the call writes to a file. A file tool is
    given as the `cat` or `tee` that would do the same, so that one test covers both.
    """
    script = script_of(call)
    if script is not None:
        texts = []
        commands = list(parse_shell(script).commands)
    else:
        texts = texts_in(call.arguments)
        commands = [*_file_tool_as_command(call), *_commands_in_code("\n".join(texts))]
    for command in list(commands):
        text = written_text(command)
        if _SHEBANG.match(text) or any(path.endswith(".sh") for path in written_files(command)):
            commands += parse_shell(text).commands
        elif code := inline_code(command):
            commands += _commands_in_code(code)
    return commands, texts


def read_files(command: ShellCommand) -> list[str]:
    """List the files whose contents a command prints, copies or packs."""
    files = command.input_files
    if command.program in _READERS:
        files += command.operands
    elif command.program in _READERS_WITH_A_PATTERN and not command.has_option("-q", "-c", "-l"):
        files += command.operands[1:]
    elif command.program in ("cp", "rsync", "scp"):
        files += command.operands[:-1]
    return [path for path in files if path not in written_files(command)]


def written_files(command: ShellCommand) -> list[str]:
    """List the files that a command creates or changes."""
    files = command.output_files
    if command.program == "tee":
        files += command.operands
    elif command.program in _COPIERS:
        files += command.operands[-1:]
    elif command.program in ("sed", "perl") and edits_in_place(command):
        files += command.operands[1:]
    elif command.program == "dd":
        files += [word[3:] for word in command.arguments if word.startswith("of=")]
    return files


def edits_in_place(command: ShellCommand) -> bool:
    """Tell whether `sed` or `perl` is told to change its files, as with `-i` or `-i.bak`."""
    return any(re.match(r"-[a-zE]*i|--in-place", word) for word in command.arguments)


def written_text(command: ShellCommand) -> str:
    """Give the text that a command puts into a file, as far as the script spells it out."""
    if not written_files(command):
        return ""
    if command.program in ("echo", "printf", "sed", "jq"):
        return " ".join(command.operands).replace("\\n", "\n")
    return command.literal_input() or ""


def inline_code(command: ShellCommand) -> str:
    """Give the program that an interpreter is handed on its command line or its input."""
    if not re.fullmatch(r"python[\d.]*|node|perl|ruby|php", command.program):
        return ""
    if command.has_option("-c", "-e", "-r"):
        return " ".join(command.operands)
    return command.literal_input() or ""


def _commands_in_code(code: str) -> list[ShellCommand]:
    scripts = [match["script"] for match in _SHELL_CALL_IN_CODE.finditer(code[:_LONGEST_TEXT])]
    return [command for script in scripts for command in parse_shell(script).commands]


def _file_tool_as_command(call: ToolCall) -> Iterator[ShellCommand]:
    if not isinstance(call.arguments, dict):
        return
    path = next((call.arguments[name] for name in _PATH_ARGUMENTS if name in call.arguments), None)
    if not isinstance(path, str):
        return
    action = str(call.arguments.get("command", call.name))
    text = f"{call.name} {path}"
    if _WRITING_TOOL.search(action):
        contents = [
            value
            for name, value in call.arguments.items()
            if isinstance(value, str) and re.match("content|new_|file_text|text", name)
        ]
        yield ShellCommand("tee", (path,), text, stdin="\n".join(contents))
    elif _READING_TOOL.search(action):
        yield ShellCommand("cat", (path,), text)
