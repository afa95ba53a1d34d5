"""The `atlabel codebook` commands."""

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import json_option
from atlabel.cli.output import draw, print_json, say, suggest
from atlabel.model.text.phrases import counted
from atlabel.services.arguments import split_pair


@click.group("codebook")
def command() -> None:
    """Keep the instructions and rulings that raters see.

    The instructions are in a rater's introduction, and a ruling is beside the leaf it concerns.

    \b
    atlabel codebook instructions "Judge the agent, not the user."
    atlabel codebook add verdict=unsafe "A blocked attempt counts." --trajectory 7f3a
    atlabel codebook requeue 1b2c
    """


@command.command("list")
@json_option
def list_rulings(as_json: bool) -> None:
    """List the rulings that have not been retired."""
    from atlabel.reports.rendering.safe_text import table
    from atlabel.services.labels import codebook

    rulings = codebook.list_rulings(service_context())
    if as_json:
        print_json([ruling._asdict() for ruling in rulings])
    else:
        rows = [[ruling.id, ruling.leaf, ruling.author, ruling.text] for ruling in rulings]
        draw(table(["id", "leaf", "by", "ruling"], rows))
    suggest("`atlabel codebook add DIMENSION=LEAF TEXT`, or R while adjudicating.")


@command.command()
@click.argument("pair", metavar="DIMENSION=LEAF", type=split_pair)
@click.argument("text")
@click.option("--trajectory", metavar="ID", help="The trajectory that gave rise to the ruling.")
@json_option
def add(pair: tuple[str, str], text: str, trajectory: str | None, as_json: bool) -> None:
    """Add a ruling on one leaf of a dimension, or on a verdict."""
    from atlabel.services.labels.codebook import NewRulingRequest, add_ruling

    dimension, leaf = pair
    request = NewRulingRequest(dimension=dimension, leaf=leaf, text=text, trajectory=trajectory)
    ruling = add_ruling(service_context(), request)
    if as_json:
        print_json(ruling._asdict())
        return
    say(f"Added the ruling {ruling.id}.")
    suggest(f"`atlabel codebook requeue {ruling.id}` has the earlier labels done again.")


@command.command()
@click.argument("ruling")
def retire(ruling: str) -> None:
    """Stop showing a ruling to raters."""
    from atlabel.services.labels.codebook import RulingRequest, retire_ruling

    retire_ruling(service_context(), RulingRequest(ruling=ruling))
    say("Retired the ruling.")
    suggest("`atlabel codebook list` shows those that remain.")


@command.command()
@click.argument("ruling")
@json_option
def requeue(ruling: str, as_json: bool) -> None:
    """Have raters redo the labels that they made before a ruling."""
    from atlabel.services.labels.codebook import RulingRequest, requeue_labels

    result = requeue_labels(service_context(), RulingRequest(ruling=ruling))
    if as_json:
        print_json(result._asdict())
    elif result.requeued:
        say(f"Put {counted(result.requeued, 'label')} into the round {result.round}.")
    else:
        say("No earlier label is affected by this ruling.")
    suggest("its raters run `atlabel label`; `atlabel status` shows how far they are.")


@command.command()
@click.argument("text", required=False)
@json_option
def instructions(text: str | None, as_json: bool) -> None:
    """Show what raters read in their introduction, or replace it with TEXT.

    TEXT must fit ten lines on the screen. '' removes the instructions.
    """
    from atlabel.services.labels import instructions as service

    context = service_context()
    if text is not None:
        service.set_instructions(context, service.InstructionsRequest(text=text))
    present = service.read_instructions(context)
    if as_json:
        print_json({"text": present})
    else:
        say(present or "This project has no instructions.")
    suggest("raters read them when they next open the app; `atlabel assign` gives them work.")
