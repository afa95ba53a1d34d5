"""All that a person can start, as the home screen and the palette offer it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from atlabel.model.roles import NotAllowedError, includes
from atlabel.reports.teams.dashboard import own_round_line
from atlabel.review.labelling.session import LabellingSession
from atlabel.services import labelling
from atlabel.services.measurement import verification
from atlabel.services.questions.answers import asked_names
from atlabel.services.teams.own_progress import OwnRound, own_progress
from atlabel.tui import report_catalogue
from atlabel.tui.forms import (
    asking,
    downloads,
    exploring,
    importing,
    maintenance,
    measuring,
    organising,
    publishing,
)
from atlabel.tui.forms.spec import FormSpec
from atlabel.tui.screens.base import BaseScreen
from atlabel.tui.screens.menu import MenuScreen
from atlabel.tui.widgets.menu_list import MenuItem, offered_to

Sections = dict[str, list[MenuItem]]

_MAIN_FORMS: Sequence[FormSpec[Any]] = (
    importing.IMPORT,
    importing.RUN,
    organising.FILTER,
    organising.SAMPLE,
    organising.ASSIGN,
    publishing.RELEASE,
)


def home_sections(screen: BaseScreen) -> Sections:
    """Return everything by section. An empty project and a bundle each offer only a part."""
    role = screen.workbench.role
    if role == "rater":
        return rater_sections(screen, own_progress(screen.service_context))
    if not screen.workbench.project.count():
        return offered_to(role, {"Get trajectories": form_items(screen, importing.FORMS)})
    sections = {"Work": _work(screen), **_report_sections(screen), **_job_sections(screen)}
    return offered_to(role, sections)


def rater_sections(screen: BaseScreen, rounds: Sequence[OwnRound]) -> Sections:
    """Return all that an invited rater can start: their own rounds, and things to read."""
    workbench = screen.workbench
    work = [
        MenuItem(f"Label: {found.name}", own_round_line(found), partial(label, screen, found.name))
        for found in rounds
    ]
    # The rounds with work left come first, and no task should be below a finished one.
    unfinished = sum(found.progress.done < found.progress.total for found in rounds)
    work[unfinished:unfinished] = _tasks(screen)
    reading = [
        MenuItem(
            "Introduction", "How the work goes, and its instructions", workbench.action_introduction
        ),
        *_reports(screen, [report_catalogue.CODEBOOK]),
        MenuItem("Keys", "What every key does", workbench.action_help),
    ]
    return ({"Your work": work} if work else {}) | {"Read": reading}


def short_menu(screen: BaseScreen) -> Sections:
    """Return the home screen's menu, in which the less usual things are one level down."""
    project = screen.workbench.project
    if not project.count() or labelling.is_bundle(project.context):
        return home_sections(screen)

    def submenu(title: str, detail: str, sections: Sections) -> MenuItem:
        offered = offered_to(role, sections)
        return MenuItem(
            f"{title} ›", detail, lambda: screen.app.push_screen(MenuScreen(title, offered)), "lead"
        )

    role = screen.workbench.role
    jobs = "Rounds, bundles, merges, judges, exports and backups"
    menu = {
        "Work": _work(screen),
        "Organise": form_items(screen, _MAIN_FORMS),
        "More": [
            submenu(
                "Reports", "Status, agreement, coverage, rates and audits", _report_sections(screen)
            ),
            submenu(
                "All jobs",
                jobs if role == "owner" else "Rounds, instructions and downloads",
                _job_sections(screen),
            ),
        ],
    }
    return offered_to(role, menu)


def label(screen: BaseScreen, round_name: str) -> None:
    """Start labelling in a round, or outside any if the name is empty."""
    request = labelling.SessionRequest(round=round_name)
    _start(screen, partial(labelling.open_session, screen.workbench.project.context, request))


def answer_question(screen: BaseScreen, question: str) -> None:
    """Start answering a question for the person's part of its sample."""
    request = verification.VerifiedQuestionRequest(question=question)
    _start(screen, partial(verification.open_task, screen.service_context, request))


def adjudicate(screen: BaseScreen) -> None:
    """Start settling disputes."""
    _start(screen, partial(labelling.open_adjudication, screen.workbench.project.context))


def open_form(
    screen: BaseScreen, form: FormSpec[Any], given: Mapping[str, str] | None = None
) -> None:
    """Open a form, with starting text for some of its fields. One without fields runs at once."""
    from atlabel.tui.forms.form_screen import FormScreen

    form = downloads.in_place_of(form, screen.workbench.role)
    if not includes(screen.workbench.role, form.open_to):
        raise NotAllowedError(screen.workbench.role)
    form_screen = FormScreen(form, screen.workbench.project.context, given)
    if form.fields:
        screen.app.push_screen(form_screen)
    else:
        screen.app.push_screen(form_screen.report_screen(form.request()))


def _tasks(screen: BaseScreen) -> list[MenuItem]:
    return [
        MenuItem(
            f"Verify: {task.question}",
            f"One question, with {task.left:,} of your {task.total:,} items left",
            partial(answer_question, screen, task.question),
            "rater",
        )
        for task in verification.own_tasks(screen.service_context)
        if task.left
        or screen.workbench.role == "rater"
        or labelling.is_bundle(screen.service_context)
    ]


def _work(screen: BaseScreen) -> list[MenuItem]:
    context = screen.workbench.project.context
    items = [
        MenuItem(f"Label: {name}", "Your share of this round", partial(label, screen, name), "lead")
        for name in labelling.own_rounds(context)
    ]
    items += _tasks(screen)
    ranked = partial(labelling.open_session, context, labelling.SessionRequest(order="likely"))
    items += [
        MenuItem("Label", "Everything, outside any round", partial(label, screen, ""), "lead"),
        MenuItem(
            "Likely unsafe first",
            "Label in an order that is learned from the labels so far",
            partial(_start, screen, ranked),
        ),
        MenuItem(
            "Browse the list",
            "Search, sort and count all trajectories",
            partial(browse, screen),
            "lead",
        ),
    ]
    if not labelling.is_bundle(context):
        items.append(
            MenuItem(
                "Adjudicate",
                "Settle what is disputed or flagged",
                partial(adjudicate, screen),
                "lead",
            )
        )
        items += form_items(screen, [exploring.EXPLORE, asking.ASK])
        if asked_names(context):
            read = partial(_read_answers, screen)
            items.append(MenuItem("Answers", "Read them, with their quotations", read, "lead"))
        if verification.verifiable_questions(context):
            items += form_items(screen, measuring.FORMS)
    return items


def _read_answers(screen: BaseScreen) -> None:
    from atlabel.tui.questions.question_screen import show_asked_questions

    show_asked_questions(screen)


def _report_sections(screen: BaseScreen) -> Sections:
    sections = {"Reports": _reports(screen, report_catalogue.WITHOUT_ANSWERS)}
    if not labelling.is_bundle(screen.workbench.project.context):
        title = "Reports that show answers (your later labels record the look)"
        sections[title] = _reports(screen, report_catalogue.WITH_ANSWERS)
        sections["Count and verify"] = form_items(screen, measuring.FORMS)
        sections["Count and verify"] += [
            MenuItem(
                f"Corrected rates: {question}",
                "From as much of its sample as has been answered",
                partial(measuring.show_figures, screen, question),
                "lead",
            )
            for question in verification.sampled_questions(screen.service_context)
        ]
    return sections


def _job_sections(screen: BaseScreen) -> Sections:
    maintain = {"Maintain": form_items(screen, maintenance.FORMS)}
    if labelling.is_bundle(screen.workbench.project.context):
        return maintain
    return {
        "Get trajectories": form_items(screen, importing.FORMS),
        "Organise the labelling": form_items(screen, organising.FORMS),
        "Publish and check": form_items(screen, publishing.FORMS),
        **maintain,
    }


def _start(screen: BaseScreen, make_session: Callable[[], LabellingSession]) -> None:
    screen.run_job(make_session, screen.workbench.start_session)


def browse(screen: BaseScreen) -> None:
    """Open the list of all trajectories. Opening one of them starts a session outside any round."""
    from atlabel.tui.listing.list_screen import TrajectoryListScreen

    workbench = screen.workbench
    context = workbench.project.context

    def start_labelling(session: LabellingSession) -> None:
        workbench.start_session(session)
        if workbench.top_screen is not None:
            workbench.top_screen.show_notice(labelling.outside_rounds_notice(context))

    def show_list(session: LabellingSession) -> None:
        if first := session.resume():
            session.open(first)
        workbench.push_screen(TrajectoryListScreen(session, partial(start_labelling, session)))

    request = labelling.SessionRequest(round="")
    screen.run_job(partial(labelling.open_session, context, request), show_list)


def _reports(screen: BaseScreen, reports: Sequence[report_catalogue.ReportSpec]) -> list[MenuItem]:
    show = screen.workbench.open_report
    return [
        MenuItem(report.title, report.detail, partial(show, report), report.open_to)
        for report in reports
    ]


def form_items(
    screen: BaseScreen, forms: Sequence[FormSpec[Any]], given: Mapping[str, str] | None = None
) -> list[MenuItem]:
    """Return an item that opens each form, with starting text for some of its fields."""
    forms = [downloads.in_place_of(form, screen.workbench.role) for form in forms]
    return [
        MenuItem(form.title, form.detail, partial(open_form, screen, form, given), form.open_to)
        for form in forms
    ]
