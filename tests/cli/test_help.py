"""The help and the advice lead a newcomer from one command to the next."""

import re
import shlex

from atlabel.cli.main import SECTIONS
from tests.cli import reference
from tests.making import agent, store, trajectory, user
from tests.verifying import answer_truthfully, answered_runs


def test_no_summary_in_a_list_of_commands_is_cut_short(atlabel):
    groups = {name.split()[0] for name, _ in reference.commands() if " " in name}
    pages = [atlabel(*words, "--help").stdout for words in [[], *([name] for name in groups)]]

    assert [line for page in pages for line in re.findall(r".*[a-z,]\.\.\.$", page, re.M)] == []


def test_a_command_that_people_guess_names_the_real_one(atlabel):
    commands = {name for section in SECTIONS.values() for name in section}
    for guess in ("search", "similar", "questions"):
        [advised] = re.findall(r"Use `atlabel (\w+)", atlabel(guess, status=2).stderr)
        assert advised in commands


def test_the_advice_leads_from_a_question_to_its_sample_as_typed(atlabel, project):
    store(project, trajectory(user("Book it."), agent("I booked it.")))

    def follow(result):
        return atlabel(*shlex.split(re.findall(r"Next: `atlabel (.*?)`", result.stderr)[0]))

    evidence = follow(atlabel("ask", "false_success", "--model", "scripted:reader"))
    assert "✓ step 1" in evidence.stdout
    assert "Still to answer: ana 1" in follow(evidence).stdout
    rates = atlabel("rates", "--of", "answer.false_success:yes steps>1")
    assert "Book it." in follow(rates).stdout
    assert atlabel("prompts", "show", "false_success", "--json")["text"].count("claim")


def test_a_sample_of_everything_is_not_advised_to_grow(atlabel, project):
    truth = answered_runs(project, 16)
    atlabel("verify", "lied")
    answer_truthfully(project.path, "ana", truth)
    advice = atlabel("verify", "lied").stderr

    assert "--size" not in advice
    assert "ask lied --examples" in advice
