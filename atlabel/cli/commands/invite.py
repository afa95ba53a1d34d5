"""The `atlabel invite` command."""

from typing import Any

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import build_request, choice_option, json_option
from atlabel.cli.output import draw, print_json, say, suggest, warn
from atlabel.model.invitation import InvitedRole


@click.command("invite")
@click.argument("name", required=False)
@choice_option(
    "--role",
    of=InvitedRole,
    help="A rater labels their own queue. A lead also assigns, adjudicates and reads reports. [default: rater]",
)
@click.option(
    "--expires",
    metavar="WHEN",
    help="End the invitation after a time such as 12h or 7d, or on a date. [default: never]",
)
@click.option(
    "--public-url",
    metavar="URL",
    help="Start the link with this address. [default: where the project was last served]",
)
@click.option("--revoke", is_flag=True, help="End NAME's invitation and their open sessions.")
@json_option
def command(name: str | None, revoke: bool, as_json: bool, **options: Any) -> None:
    """Print a personal link to the app, or list the invitations.

    Whoever has the link works as NAME. Inviting NAME again replaces their link.

    \b
    atlabel invite ben --expires 14d
    atlabel invite ben --revoke
    atlabel invite
    """
    has_options = any(value is not None for value in options.values())
    if name is None and (revoke or has_options):
        raise click.UsageError("Give the NAME of the person.")
    if revoke and has_options:
        raise click.UsageError("--revoke takes only the NAME of the person.")
    if name is None:
        _list(as_json)
    elif revoke:
        _revoke(name, as_json)
    else:
        _invite(name, options, as_json)


def _invite(name: str, options: dict[str, Any], as_json: bool) -> None:
    from atlabel.services.teams.invitations import InviteRequest, invite
    from atlabel.services.teams.serving import has_been_served

    context = service_context()
    request = build_request(InviteRequest, name=name, **options)
    link = invite(context, request)
    person = link.invitation.name
    if as_json:
        print_json({"url": link.url} | link.invitation.as_json())
    else:
        say(link.url)
    if link.replaced:
        warn(f"The earlier link of {person} no longer works.")
    if request.public_url or has_been_served(context):
        suggest(f"send the link to {person} alone. It cannot be shown again.")
    else:
        suggest(
            f"`atlabel serve`, and send the link to {person} alone. If you serve at another "
            "address, change the start of the link to match."
        )


def _revoke(name: str, as_json: bool) -> None:
    from atlabel.services.teams.invitations import RevokeRequest, revoke_invitation

    revoked = revoke_invitation(service_context(), RevokeRequest(name=name))
    if as_json:
        print_json(revoked.as_json())
    else:
        say(f"Revoked the invitation of {revoked.name}. Their labels stay.")
    suggest("`atlabel invite` lists the invitations.")


def _list(as_json: bool) -> None:
    from atlabel.reports.rendering.safe_text import table
    from atlabel.services.teams.invitations import list_invitations

    invitations = list_invitations(service_context())
    if as_json:
        print_json([invitation.as_json() for invitation in invitations])
    elif invitations:
        rows = [
            [each.name, each.role, each.state, _minute(each.created_at), _minute(each.expires_at)]
            for each in invitations
        ]
        draw(table(["name", "role", "state", "invited (UTC)", "expires (UTC)"], rows))
    else:
        say("Nobody has been invited.")
    suggest("`atlabel invite NAME`, or `atlabel invite NAME --revoke`.")


def _minute(moment: str | None) -> str:
    return moment[:16].replace("T", " ") if moment else "never"
