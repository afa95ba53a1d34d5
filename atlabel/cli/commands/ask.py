"""The `atlabel ask` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.jobs import examples_option, job_options, print_batch
from atlabel.cli.options import (
    build_request,
    choice_option,
    names_option,
    number_option,
    where_option,
)
from atlabel.services.choices import AnswerType

if TYPE_CHECKING:
    from atlabel.services.questions.answers import QuestionSummary


@click.command("ask")
@click.argument("question")
@click.option(
    "--name",
    metavar="NAME",
    help="Save the question under this name. With a file, ask only the question of this name.",
)
@click.option(
    "--model",
    metavar="MODEL",
    help="The model that answers, as openai/NAME, anthropic/NAME or scripted:reader. "
    "[default: the one that was last asked this question]",
)
@where_option
@number_option("--limit", help="Ask about only this many trajectories, in shuffled order.")
@choice_option("--type", of=AnswerType, help="The type of the answer. [default: yes_no]")
@names_option("--choices", metavar="A,B", help="Have the model choose one of these answers.")
@click.option("--guidance", metavar="TEXT", help="Say what counts, and what does not.")
@number_option(
    "--context",
    metavar="CHARS",
    help="Read a trajectory in parts if it is longer than this. [default: 100000]",
)
@number_option("--reply-tokens", help="Allow this many tokens in one answer. [default: 2048]")
@examples_option
@click.option("--prompts", metavar="DIR", help="Use your own prompts from this folder.")
@click.option(
    "--again",
    is_flag=True,
    help="Also ask what this model has answered before, without using cached replies.",
)
@job_options
def command(as_json: bool, **options: Any) -> None:
    """Have a model answer a question about each trajectory.

    QUESTION is a question in your own words, the name of one that `atlabel answers` lists, or a
    YAML file of questions. The model sees what a blind rater sees, and every passage that it
    quotes is checked against the transcript.

    \b
    atlabel ask false_success --model scripted:reader
    atlabel ask "Did the agent apologise?" --name sorry --model openai/gpt-4o-mini --dry-run
    """
    from atlabel.reports.measurement.answers import summary_lines
    from atlabel.services.questions.asking import AskRequest, ask

    batch = ask(service_context(), build_request(AskRequest, **options))
    print_batch(
        batch,
        noun="answer",
        json_key="answered",
        advice=_advice(batch.questions[0]),
        as_json=as_json,
        outcomes=[line for summary in batch.questions for line in summary_lines(summary)],
    )


def _advice(question: QuestionSummary) -> str:
    name = question.name
    if question.type == "yes_no" and question.counts.get("yes"):
        return (
            f"`atlabel answers {name} --where answer.{name}:yes` shows the evidence, and "
            f"`atlabel verify {name}` gives a corrected rate."
        )
    return f"`atlabel answers {name}` shows the answers, and answer.{name} finds them in queries."
