import gzip
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from atlabel.cli.main import cli
from tests.making import store, trajectory, user
from tests.paths import STORED


def completed(line):
    asked = {"COMP_TYPED": line, "_ATLABEL_COMPLETE": "bash_complete"}
    return CliRunner().invoke(cli, prog_name="atlabel", env=asked).stdout.split()


def test_commands_flags_and_files_complete_without_a_project():
    assert completed("atlabel adj") == ["plain,adjudicate"]
    assert completed("atlabel release create --canar") == ["plain,--canary"]
    assert completed("atlabel import lo") == completed("atlabel --project lo") == ["file,lo"]
    assert completed("atlabel export --format rat") == ["plain,ratings"]
    assert completed("atlabel show 3") == []
    assert list(Path().glob("*.db")) == []


def test_ids_names_and_queries_complete_from_the_named_project(project):
    [id_] = store(project, trajectory(user("Hello"), dataset="alpha"))
    project.assign("pilot", "ana")
    project.backup("other.db")

    assert completed(f"atlabel show {id_[:2]}") == [f"plain,{id_[:8]}"]
    assert completed("atlabel label --round ") == ["plain,pilot"]
    assert completed("atlabel --project other.db export --where dataset:a") == [
        "plain,dataset:alpha"
    ]
    assert completed("atlabel --project none.db export --where dataset:a") == []


def test_questions_tags_language_models_and_fields_complete(atlabel, project):
    assert completed("atlabel ask fal") == ["plain,false_success"]
    [id_] = store(project, trajectory(user("Hello")))
    atlabel("tags", "add", "odd", id_)
    project.ask("test_tampering", model="scripted:reader")

    for line in ["verify ", "prompts show ", "explore answers --name "]:
        assert completed(f"atlabel {line}") == ["plain,test_tampering"]
    assert completed("atlabel tags remove ") == ["plain,odd"]
    assert completed("atlabel ask x --model ") == ["plain,scripted:reader"]
    assert completed("atlabel rates --by model,fam") == ["plain,model,family"]


def test_a_name_that_a_shell_would_run_is_not_offered(project):
    store(
        project, *(trajectory(user("Hi"), dataset=name) for name in ("a$(id)", "a;b", "a`b`", "ab"))
    )

    assert completed("atlabel list dataset:") == ["plain,dataset:ab"]


def test_pressing_tab_does_not_migrate_an_old_project():
    old = gzip.decompress((STORED / "format-1.db.gz").read_bytes())
    Path("atlabel.db").write_bytes(old)

    assert completed("atlabel show 0") == []
    assert Path("atlabel.db").read_bytes() == old


@pytest.fixture
def shell_environment(project, tmp_path):
    """The variables for a shell that finds `atlabel`, in a folder with a project."""
    store(project, trajectory(user("Hello"), dataset="alpha"))
    program = tmp_path / "bin" / "atlabel"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m atlabel "$@"\n')
    program.chmod(0o755)
    return os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}", "HOME": str(tmp_path)}


@pytest.mark.parametrize(
    ("line", "replaced", "expected"),
    [
        ("atlabel agr", "agr", "agreement"),
        ("atlabel list dataset:", "", "alpha"),
        ("atlabel list steps:1 --where=dataset:al", "al", "alpha"),
        ("atlabel list 'calls:0 dataset:a", "calls:0 dataset:a", "calls:0 dataset:alpha"),
    ],
)
def test_the_printed_script_works_in_bash(atlabel, shell_environment, line, replaced, expected):
    typing = (
        f"COMP_LINE={shlex.quote(line)}; COMP_POINT={len(line)}; "
        f'_atlabel_completion atlabel "{replaced}"; echo "${{COMPREPLY[@]}}"'
    )
    done = subprocess.run(
        ["bash", "-c", atlabel("completion", "bash").stdout + typing],
        env=shell_environment,
        capture_output=True,
        text=True,
    )

    assert done.stdout == f"{expected}\n"


def shell_output(shell, script, environment):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed.")
    done = subprocess.run(
        [shell, "-c", script], env=environment, capture_output=True, text=True, timeout=120
    )
    assert done.stderr == ""
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("rates --by model,fam", "model,family"),
        ("list --where=dataset:a", "--where=dataset:alpha"),
        ("--project=atlabel.d", "--project=atlabel.db"),
    ],
)
def test_the_printed_script_works_in_fish(atlabel, shell_environment, line, expected):
    script = atlabel("completion", "fish").stdout + f"complete -C 'atlabel {line}'"

    assert shell_output("fish", script, shell_environment).split()[0] == expected


# Zsh completes only at a terminal. In this one, Ctrl+X writes the line to a file and exits.
TYPING_IN_ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell 'source script.zsh; save() { print -rn -- $BUFFER > line; exit }; zle -N save'
zpty -w shell 'bindkey ^X save; PS1="READY$((1 + 1))"'
zpty -r shell shown '*READY2*'
zpty -wn shell "$TYPED"$'\t\C-x'
zpty -r shell > /dev/null
cat line
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("list datas", "list dataset:"),
        ("list --where=dataset:a", "list --where=dataset:alpha "),
        ("list 'calls:0 dataset:a", "list 'calls:0 dataset:alpha' "),
        ("--project=scr", "--project=script.zsh "),
    ],
)
def test_the_printed_script_works_in_zsh(atlabel, shell_environment, line, expected):
    Path("script.zsh").write_text(atlabel("completion", "zsh").stdout)
    environment = shell_environment | {"TYPED": f"atlabel {line}"}

    assert shell_output("zsh", TYPING_IN_ZSH, environment) == f"atlabel {expected}"
