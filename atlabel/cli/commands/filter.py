"""The `atlabel filter` command."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import json_option, truth_option, where_option
from atlabel.cli.output import FINDINGS, print_json, say, suggest
from atlabel.cli.reporting import present, report_option
from atlabel.model.text.phrases import counted


@click.command("filter")
@click.argument("packs", metavar="[PACK...]", nargs=-1)
@where_option
@click.option("--against", metavar="DATASET", help="Also find copies of this dataset's items.")
@truth_option()
@click.option("--cluster", metavar="ADDRESS", help="Run the rules on this Dask scheduler.")
@click.option("--test", is_flag=True, help="Run the rules on their own examples instead.")
@click.option(
    "--restore",
    is_flag=True,
    help="Keep the trajectories that --where selects, whatever the rules say.",
)
@click.option("--clear", is_flag=True, help="Forget every hit and exclusion.")
@report_option
@json_option
def command(
    test: bool, restore: bool, clear: bool, report: str | None, as_json: bool, **options: Any
) -> None:
    """Flag and exclude trajectories by rule, and count the hits.

    A PACK is quality, safety, duplicates or a YAML file of your own. By default the three built-in
    packs run. Excluding a trajectory never deletes it, but keeps it out of queues, samples and
    releases. A second run examines only what is new or has changed.

    \b
    atlabel filter
    atlabel filter my-rules.yaml --test
    atlabel filter --restore --where flag:empty_run
    """
    from atlabel.reports.curation import funnel_document
    from atlabel.services.curation.filtering import FilterRequest, run_filter

    request = FilterRequest(workers=None, **options)
    if test:
        _test_rules(options["packs"], as_json)
    elif restore or clear:
        _restore(request.where, clear, as_json)
    else:
        funnel = run_filter(service_context(), request, list_ids=False)
        present(
            funnel_document(funnel),
            value=funnel.model_dump() if as_json else None,
            page=report,
            advice="`atlabel label --where flag:RULE`; in the app, h jumps to the next hit.",
        )


def _restore(where: str | None, clear: bool, as_json: bool) -> None:
    from atlabel.services.curation.filtering import RestoreRequest, restore_excluded

    count = restore_excluded(service_context(), RestoreRequest(where=where, clear=clear))
    if as_json:
        print_json({"restored": count})
    else:
        say(f"Restored {counted(count, 'trajectory')}.")
    suggest("`atlabel list is:excluded` shows what is still set aside.")


def _test_rules(packs: tuple[str, ...], as_json: bool) -> None:
    from atlabel.services.curation.filtering import RuleTestRequest, check_rules

    result = check_rules(service_context(), RuleTestRequest(packs=packs))
    if as_json:
        print_json(
            {
                "examples": result.examples,
                "passed": result.passed,
                "failed": len(result.failures),
                "errors": [failure._asdict() for failure in result.failures],
            }
        )
    else:
        for failure in result.failures:
            say(f"{failure.rule}: {failure.message}")
        say(f"{result.passed} of {counted(result.examples, 'example')} passed.")
    if result.failures:
        raise click.exceptions.Exit(FINDINGS)
    suggest("the same command, without --test.")
