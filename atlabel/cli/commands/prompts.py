"""The `atlabel prompts` commands."""

import shlex
from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import build_request, json_option, truth_option
from atlabel.cli.output import print_json, say, suggest
from atlabel.cli.reporting import present, report_option


@click.group("prompts")
def command() -> None:
    """List and compare the versions of a judge or a question.

    NAME is a judge's name, which is usually its model, or a question's. Each change to the prompt
    makes a new version.

    \b
    atlabel judge --model openai/gpt-4o-mini --examples 8
    atlabel prompts compare openai/gpt-4o-mini
    """


@command.command("list")
@click.argument("name", required=False)
@json_option
def list_versions(as_json: bool, **options: Any) -> None:
    """List the versions that have been used, with their numbers."""
    from atlabel.reports.measurement.prompts import versions_document
    from atlabel.services.measurement.prompts import PromptListRequest, list_prompts

    histories = list_prompts(service_context(), build_request(PromptListRequest, **options))
    rows = [{"name": name, **v.to_json()} for name, history in histories.items() for v in history]
    present(
        versions_document(histories),
        value=rows if as_json else None,
        advice="`atlabel prompts compare NAME` compares the last two.",
    )


@command.command()
@click.argument("name")
@click.argument("number", required=False)
@json_option
def show(as_json: bool, **options: Any) -> None:
    """Print one version, by default the last.

    It is printed with its rulings and examples.
    """
    from atlabel.services.measurement.prompts import PromptRequest, find_prompt

    request = build_request(PromptRequest, **options)
    found = find_prompt(service_context(), request)
    if as_json:
        print_json({"name": request.name, **found.to_json(), "text": found.text})
        return
    say(found.text)
    suggest(f"`atlabel prompts compare {shlex.quote(request.name)}` shows what difference it made.")


@command.command()
@click.argument("name")
@click.argument("old", required=False)
@click.argument("new", required=False)
@truth_option()
@report_option
@json_option
def compare(report: str | None, as_json: bool, **options: Any) -> None:
    """Compare two versions, by default the last two.

    It gives the difference in accuracy with a paired interval, on the test set and on the
    development set, and lists the trajectories whose answers changed.
    """
    from atlabel.reports.measurement.prompts import comparison_document
    from atlabel.services.measurement.prompts import ComparePromptsRequest, compare_prompts

    found = compare_prompts(service_context(), build_request(ComparePromptsRequest, **options))
    present(
        comparison_document(found),
        value=found.model_dump() if as_json else None,
        page=report,
        advice="read what went wrong in is:development, and leave is:test unread.",
    )
