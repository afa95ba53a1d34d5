"""The `atlabel release` commands."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import json_option, kinds_option, names_option, number_option, where_option
from atlabel.cli.output import FINDINGS, print_json, say, suggest, warn


@click.group("release")
def command() -> None:
    """Create, verify and compare benchmark releases.

    \b
    atlabel release create v1 --split train=0.8,test=0.2 --redact
    atlabel release scan --redact
    atlabel release verify exports/v1
    atlabel release diff exports/v1 exports/v2
    """


@command.command()
@click.argument("name")
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    help="Write the release to this folder. [default: exports/NAME]",
)
@click.option(
    "--recipe",
    metavar="FILE",
    help="Read these settings, and the gates that the release must pass, from a YAML file.",
)
@where_option
@kinds_option(
    "Use labels of this kind. Repeat it to fall back on others. [default: human, then reference]"
)
@names_option(
    "--split",
    "splits",
    metavar="NAME=SHARE,…",
    help="Divide the items into these splits. [default: test=1]",
)
@click.option("--held-out", metavar="SPLIT", help="Keep this split's labels out of the release.")
@number_option("--seed", help="The seed that decides each item's split. [default: 0]")
@click.option(
    "--canary",
    metavar="TEXT",
    help="Put this text in every record, so that it can be found in training data.",
)
@click.option("--redact", is_flag=True, help="Replace secrets and personal data with placeholders.")
@click.option("--licence", metavar="ID", help="The release's licence, such as CC-BY-4.0.")
@json_option
def create(name: str, seed: str | None, as_json: bool, **options: Any) -> None:
    """Write a release: data, labels, card, Croissant metadata and manifest.

    A release is never overwritten, and the same project and recipe always give the same bytes.
    """
    from atlabel.release.creation import GateError
    from atlabel.reports.publishing.release import release_summary
    from atlabel.services.publishing.releases import ReleaseRequest, create_release

    # A flag that is off, or an empty option, must not override the recipe file.
    given = {option: value for option, value in options.items() if value}
    if seed is not None:
        given["seed"] = seed
    try:
        manifest = create_release(
            service_context(), ReleaseRequest(name=name, workers=None, **given)
        )
    except GateError as error:
        warn(str(error))
        if as_json:
            print_json({"name": name, "failed": error.failures})
        raise click.exceptions.Exit(FINDINGS) from error
    for warning in manifest["warnings"]:
        warn(warning)
    if as_json:
        print_json(manifest)
    else:
        folder = manifest["directory"]
        say("\n".join(release_summary(manifest)))
        suggest(f"read {folder}/README.md; others run `atlabel release verify {folder}`.")


@command.command()
@click.option("--recipe", metavar="FILE", help="Read the release's settings from a YAML file.")
@where_option
@kinds_option("Use labels of this kind, as `release create` does.")
@click.option("--redact", is_flag=True, help="Look only at what redaction would leave.")
@click.option("--reveal", is_flag=True, help="Print the values, which are otherwise masked.")
@json_option
def scan(reveal: bool, as_json: bool, **options: Any) -> None:
    """List the possible secrets that a release would hold, without writing it.

    These are the findings that fail the gate no_secrets. Each has a fingerprint, which a recipe
    can list under `secrets` to allow or to remove it.
    """
    from atlabel.reports.publishing.release import scan_lines
    from atlabel.services.publishing.releases import RecipeRequest, scan_release

    given = {option: value for option, value in options.items() if value}
    findings = scan_release(service_context(), RecipeRequest(**given))
    if as_json:
        print_json({"findings": [finding.to_json(reveal) for finding in findings]})
    else:
        say("\n".join(scan_lines(findings, reveal)))
    if findings:
        suggest("list each fingerprint in a recipe, under secrets: {allow: […], remove: […]}.")
        raise click.exceptions.Exit(FINDINGS)
    suggest("`atlabel release create NAME`, with the same settings.")


@command.command()
@click.argument("folder", metavar="DIR")
@json_option
def verify(folder: str, as_json: bool) -> None:
    """Find any file of a release that was changed, removed or added."""
    from atlabel.reports.publishing.release import verification_lines
    from atlabel.services.publishing.releases import VerifyReleaseRequest, verify_release

    result = verify_release(service_context(), VerifyReleaseRequest(folder=folder))
    if as_json:
        print_json(result._asdict())
    else:
        say("\n".join(verification_lines(result)))
    if not result.ok:
        raise click.exceptions.Exit(FINDINGS)
    suggest(f"compare the digest with the published one; `atlabel audit dataset {folder}`.")


@command.command()
@click.argument("old", metavar="A")
@click.argument("new", metavar="B")
@json_option
def diff(old: str, new: str, as_json: bool) -> None:
    """List the items that were added, removed and relabelled from release A to B."""
    from atlabel.reports.publishing.release import diff_lines
    from atlabel.services.publishing.releases import DiffRequest, diff_releases

    differences = diff_releases(service_context(), DiffRequest(old=old, new=new))
    if as_json:
        print_json(differences)
    else:
        say("\n".join(diff_lines(differences)))
    suggest("`atlabel labels history ID` says who changed a label.")
