"""The `atlabel verify` command."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from atlabel.cli.global_options import open_project, service_context
from atlabel.cli.opening import advice_in_bundle, open_app, require_terminal
from atlabel.cli.options import (
    build_request,
    json_option,
    names_option,
    number_option,
    where_option,
)
from atlabel.cli.output import say, suggest
from atlabel.cli.reporting import present, report_option

if TYPE_CHECKING:
    from atlabel.review.verification.results import VerifiedRates


@click.command("verify")
@click.argument("question")
@click.option(
    "--by",
    metavar="FIELD",
    help="Give a corrected rate for each value of a field. [default: model]",
)
@where_option
@number_option(
    "--at-least", help="For a question that is answered with a number, count those of N or more."
)
@number_option(
    "--size", help="Bring the whole sample up to this size. [default: 100, or 20 for each group]"
)
@names_option(
    "--raters",
    metavar="NAMES",
    help="Share the unanswered items among these people. [default: you]",
)
@number_option("--seed", help="The same seed gives the same sample. [default: 0]")
@click.option(
    "--redraw", is_flag=True, help="Replace the sample with a new one. People's answers are kept."
)
@report_option
@json_option
def command(report: str | None, as_json: bool, **options: Any) -> None:
    """Correct a model's answers with a blind human sample.

    The first run draws the sample. In a terminal, any items that wait for you are then opened,
    unless you ask for --json or --report. It ends with the model's precision and recall, and the
    raw and corrected rate of each group.

    \b
    atlabel verify false_success
    atlabel verify false_success --size 300 --raters ana,ben
    atlabel verify user_corrections --at-least 1
    """
    from atlabel.reports.measurement.verification import verification_document
    from atlabel.services import labelling
    from atlabel.services.measurement import verification

    request = build_request(verification.VerifyRequest, **options)
    question = verification.VerifiedQuestionRequest(question=request.question)
    context = service_context()
    only_names_the_question = not request.model_dump(exclude={"question"}, exclude_defaults=True)
    if labelling.is_bundle(context) and only_names_the_question and not (as_json or report):
        _answer_in_bundle(request.question)
        return
    verification.update_sample(context, request)
    if _left(request.question) and sys.stdout.isatty() and not (as_json or report):
        project = open_project()
        open_app(project, verification.open_task(project.context, question))
    rates = verification.report_rates(context, question)
    advice = _advice(rates, context.annotator)
    value = rates.model_dump() if as_json else None
    present(verification_document(rates), value=value, page=report, advice=advice)


def _advice(rates: VerifiedRates, annotator: str) -> str:
    name = rates.question
    if annotator in rates.waiting:
        return f"`atlabel verify {name}`, in a terminal, opens your items."
    if rates.waiting:
        return "its raters run `atlabel label`, open their link, or get an `atlabel bundle`."
    steps = [f"`atlabel verify {name} --report FILE` writes this as a page"]
    if rates.size < rates.overall[0]["n"]:
        steps.append("`--size N` adds to the sample")
    if rates.disagreements:
        steps.append(f"`atlabel ask {name} --examples 8` shows the model its mistakes")
    return "; ".join(steps) + "."


def _answer_in_bundle(question: str) -> None:
    from atlabel.services.measurement.verification import VerifiedQuestionRequest, open_task

    project = open_project()
    session = open_task(project.context, VerifiedQuestionRequest(question=question))
    require_terminal("A bundle has no figures to report.")
    open_app(project, session)
    left = _left(question)
    say(f"You have {left:,} left to answer for.")
    suggest(advice_in_bundle(project.context))


def _left(question: str) -> int:
    from atlabel.services.measurement.verification import own_tasks

    return sum(task.left for task in own_tasks(service_context()) if task.question == question)
