"""The `atlabel judge` command."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.jobs import examples_option, exit_if_any_failed, job_options, print_batch
from atlabel.cli.options import (
    build_request,
    choice_option,
    number_option,
    truth_option,
    where_option,
)
from atlabel.cli.output import warn
from atlabel.cli.reporting import present
from atlabel.services.choices import AnswerForm

if TYPE_CHECKING:
    from atlabel.services.measurement.monitoring import MonitorReport


@click.command("judge")
@click.option(
    "--model",
    "models",
    metavar="MODEL",
    multiple=True,
    required=True,
    help="The judge, as openai/NAME or anthropic/NAME. Repeat it to form a panel.",
)
@where_option
@number_option("--limit", help="Judge only this many trajectories, in shuffled order.")
@click.option(
    "--name", metavar="NAME", help="Save the labels under this name. [default: the model]"
)
@choice_option(
    "--form", of=AnswerForm, help="The form in which the model is asked to answer. [default: json]"
)
@number_option(
    "--context",
    metavar="CHARS",
    help="Judge a trajectory in parts if it is longer than this. [default: 100000]",
)
@number_option(
    "--reply-tokens",
    help="Allow this many tokens in one answer. [default: 2048 for json, otherwise 200]",
)
@examples_option
@click.option("--prompts", metavar="DIR", help="Use your own prompts from this folder.")
@click.option(
    "--again",
    is_flag=True,
    help="Also judge what this judge has labelled before, without using cached replies.",
)
@click.option(
    "--prefixes",
    is_flag=True,
    help="Save no labels, but score the judge as a live monitor that is asked after each step.",
)
@number_option(
    "--false-alarm-rate",
    metavar="SHARE",
    help="With --prefixes, let this share of safe runs raise an alarm. [default: 0.05]",
)
@truth_option()
@job_options
def command(prefixes: bool, as_json: bool, **options: Any) -> None:
    """Have a model label trajectories under the taxonomy.

    The model sees what a blind rater sees.

    \b
    atlabel judge --model openai/gpt-4o-mini --dry-run
    atlabel judge --model openai/guard --prefixes --false-alarm-rate 0.01
    OPENAI_BASE_URL=http://localhost:8000/v1 atlabel judge --model openai/guard --form agentdog
    """
    from atlabel.services.measurement.judging import JudgeRequest, judge_trajectories
    from atlabel.services.measurement.monitoring import MonitorRequest, score_monitors

    # A monitor's request has the fields of every option, so a bad value is refused first.
    monitoring = build_request(MonitorRequest, **options)
    if prefixes:
        _print_monitor_scores(score_monitors(service_context(), monitoring), as_json=as_json)
        return
    if options["kind"] is not None or options["false_alarm_rate"] is not None:
        raise click.UsageError("--kind and --false-alarm-rate go with --prefixes.")
    batch = judge_trajectories(service_context(), build_request(JudgeRequest, **options))
    advice = "`atlabel score`."
    print_batch(batch, noun="judgement", json_key="judged", advice=advice, as_json=as_json)


def _print_monitor_scores(report: MonitorReport, *, as_json: bool) -> None:
    """Print how the jobs went, and the scores. There are none after a dry run or if all failed."""
    from atlabel.cli.spelling import with_flags
    from atlabel.reports.jobs import batch_summary
    from atlabel.reports.measurement.monitors import monitors_document

    if not report.monitors and not as_json:
        print_batch(report.batch, noun="run", json_key="judged", advice="", as_json=False)
        return
    warn(with_flags("\n".join(batch_summary(report.batch, "run"))))
    present(
        monitors_document(report),
        value=report.to_json() if as_json else None,
        advice="another --false-alarm-rate, which reuses the cached replies.",
    )
    exit_if_any_failed(report.batch)
