"""The `atlabel share` command."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import build_request, json_option, where_option
from atlabel.cli.output import print_json, say, suggest


@click.command("share")
@click.argument("trajectories", metavar="[ID]...", nargs=-1)
@click.option("-o", "--output", required=True, metavar="FILE", help="Write this .html or .md file.")
@where_option
@click.option(
    "--no-redact", is_flag=True, help="Keep secrets, personal data and the raters' names."
)
@json_option
def command(output: str, no_redact: bool, as_json: bool, **options: Any) -> None:
    """Write trajectories to one page that you can send to somebody.

    The page has the outline, the transcript with its diffs, every label, mark, note and tag, and
    the answers to questions. It is redacted as a release is. HTML has a link to each step, and
    Markdown suits a ticket.

    \b
    atlabel share 7f3a -o finding.html
    atlabel share --where tag:false-claim -o ticket.md
    """
    from atlabel.reports.sharing.page_files import share_summary, write_shared, written_page
    from atlabel.services.publishing.sharing import ShareRequest

    request = build_request(ShareRequest, redact=not no_redact, **options)
    shared = write_shared(service_context(), request, output)
    if as_json:
        print_json(written_page(shared, output)._asdict())
        return
    say("\n".join(share_summary(shared, output)))
    suggest("read the page before you send it.")
