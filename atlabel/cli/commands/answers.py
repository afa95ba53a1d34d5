"""The `atlabel answers` command."""

import click

from atlabel.cli.global_options import service_context
from atlabel.cli.options import build_request, json_option, number_option, where_option
from atlabel.cli.output import draw, print_json, print_json_array, say, suggest, warn

_SHOWN_BY_DEFAULT = 20


@click.command("answers")
@click.argument("name", required=False)
@where_option
@number_option("--limit", help="Show at most this many. [default: 20 answers, or all with --json]")
@json_option
def command(name: str | None, where: str | None, limit: str | None, as_json: bool) -> None:
    """List the questions, or show the answers to the question NAME.

    Each answer comes with its reason, and with its quotations marked as found or not.

    \b
    atlabel answers
    atlabel answers false_success --where answer.false_success:yes
    """
    if name is None:
        _list_questions(where, limit, as_json=as_json)
    else:
        _show_answers(name, where, limit, as_json=as_json)


def _list_questions(where: str | None, limit: str | None, *, as_json: bool) -> None:
    from atlabel.judges.scripted.reader import NOTICE
    from atlabel.reports.measurement.answers import questions_tables
    from atlabel.services.questions.answers import list_questions
    from atlabel.services.requests import LimitRequest, SelectionRequest

    most = None if limit is None else LimitRequest(limit=limit).limit
    request = build_request(SelectionRequest, where=where)
    summaries = list_questions(service_context(), request)[:most]
    if as_json:
        print_json([summary.model_dump() for summary in summaries])
    else:
        draw(*questions_tables(summaries))
    if any(summary.is_scripted for summary in summaries):
        warn(NOTICE)
    suggest("`atlabel ask NAME --model MODEL`, or `atlabel answers NAME` to read one.")


def _show_answers(name: str, where: str | None, limit: str | None, *, as_json: bool) -> None:
    from atlabel.judges.scripted.reader import NOTICE
    from atlabel.reports.measurement.answers import answer_block, summary_lines
    from atlabel.services.questions.answers import AnswersRequest, describe_question, list_answers

    context = service_context()
    usual_limit = None if as_json else _SHOWN_BY_DEFAULT
    request = build_request(AnswersRequest, name=name, where=where, limit=limit or usual_limit)
    summary = describe_question(context, request)
    if summary.is_scripted:
        warn(NOTICE)
    if as_json:
        print_json_array(answer.model_dump() for answer in list_answers(context, request))
        return
    say(f"{summary.text}\n")
    if summary.model is None:
        say(summary.guidance)
        suggest(f"`atlabel ask {name} --model MODEL` asks it.")
        return
    if where and not any(summary.counts.values()):
        warn(f"No answer is about a trajectory that matches {where}")
        suggest(f"`atlabel answers {name}` shows them all.")
        return
    draw(*(line for answer in list_answers(context, request) for line in answer_block(answer)))
    total = sum(summary.counts.values())
    if request.limit is not None and total > request.limit:
        say(f"… and {total - request.limit:,} more. Raise --limit, or narrow them with --where.")
    say("\n" + "\n".join(summary_lines(summary)))
    if summary.type == "text":
        suggest(f"`atlabel explore answers --name {name}` groups them.")
    else:
        words = f"{name} --at-least N" if summary.type == "number" else name
        suggest(f"`atlabel verify {words}` corrects the rate of these answers with a blind sample.")
