"""Checks every service, query field and column against a table of who may use it."""

import ast
import inspect
import pkgutil
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from types import ModuleType

import pytest

import atlabel.services
from atlabel import AtlabelError
from atlabel.model.annotation import Judgement
from atlabel.model.roles import NotAllowedError
from atlabel.query import fields
from atlabel.query.parser import parse
from atlabel.query.tree import QueryError
from atlabel.review.labelling.rater_session import OPEN_TO_RATERS
from atlabel.review.labelling.session import LabellingSession
from atlabel.review.listing.columns import COLUMNS, ListSort
from atlabel.review.listing.counts import COUNTED_FIELDS
from atlabel.services import labelling
from atlabel.services.context import Context
from atlabel.services.discovery import exploring
from atlabel.services.labelling import SessionRequest
from atlabel.services.labels import codebook, tags
from atlabel.services.measurement import audits, rates, verification
from atlabel.services.requests import Request
from atlabel.services.roles import least_role
from atlabel.services.teams import agreement, rounds
from atlabel.services.teams.own_progress import own_progress
from atlabel.services.teams.status import project_status
from atlabel.services.trajectories import browsing, views
from atlabel.services.trajectories.listing import count_trajectories
from tests.planted import HOST_FOLDER, MARKER, NOT_HERS, OWN, QUERIES, invited, plant
from tests.review.labelling.sessions import say

# Whatever is in neither row of a table is the owner's alone.
SERVICES = {
    "rater": """
        open_session resume_session own_rounds own_progress is_bundle list_rulings
        read_instructions needs_introduction note_introduction own_tasks open_task choosable_columns
        chosen_columns choose_columns wants_preview set_wants_preview preview_outline find_snippets
    """,
    "lead": """
        open_unblinded open_adjudication outside_rounds_notice list_disputes decide
        add_ruling retire_ruling requeue_labels set_instructions
        preview_round assign_round change_round draw_sample preview_sample
        project_status project_dashboard events_so_far verdict_agreement
        measure_agreement measure_coverage
        estimate_rates score_judges audit_dataset audit_scores count_trajectories change_view
        toggle_own_tag export_for_download gather_shared
        explore revealed_by_groups keep_groups open_group
        list_prompts find_prompt compare_prompts
        list_questions describe_question list_answers
        estimate_shares update_sample report_rates verify verifiable_questions sampled_questions
        asked_names open_answers
        usual_size unused_round_name unused_sample_name latest_round likely_raters
        draw_gives_answers record_preview has_seen_answers
    """,
}
FIELDS = {
    "rater": """
        user agent result system definitions reasoning reply call error tool arg from role
        steps calls has id is:mine is:skipped
    """,
    "lead": """
        tokens input_tokens output_tokens cost duration model dataset family source format meta
        verdict risk_source status confidence note annotator kind check
        round flag severity cluster sample view tag answer similar
        is:unlabelled is:labelled is:flagged is:disputed is:decided is:gold is:superseded is:reread
        is:old_reading is:lost_mark is:development is:test is:excluded is:kept is:restored is:duplicate
    """,
}
RATERS_COLUMNS = {"id", "label", "steps", "calls", "request"}


def allowed(table, role):
    return set(table["rater"].split()) | set(table["lead"].split() if role == "lead" else ())


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    return plant(tmp_path_factory.mktemp("planted"))


@pytest.fixture
def path(template, tmp_path):
    (tmp_path / HOST_FOLDER).mkdir()
    return Path(shutil.copy(template, tmp_path / HOST_FOLDER))


@pytest.fixture
def rater(path):
    with invited(path, "rater") as context:
        yield context


@pytest.fixture
def lead(path):
    with invited(path, "lead", "lee") as context:
        yield context


def all_services():
    """Yield every public function in the services' package that takes a context."""
    for found in pkgutil.walk_packages(atlabel.services.__path__, "atlabel.services."):
        for name, function in vars(import_module(found.name)).items():
            is_own = inspect.isfunction(function) and function.__module__ == found.name
            is_public = is_own and not name.startswith("_")
            if is_public and [*inspect.signature(function).parameters][:1] == ["context"]:
                yield function


def arguments_for(service):
    """Make up a service's arguments. Every required text names a file that exists."""
    arguments = {}
    for name, parameter in list(inspect.signature(service).parameters.items())[1:]:
        kind = parameter.annotation
        if isinstance(kind, str):
            kind = vars(sys.modules[service.__module__]).get(kind)
        if isinstance(kind, type) and issubclass(kind, Request):
            required = {
                field: ["some.yaml"] if str(info.annotation).startswith("list") else "some.yaml"
                for field, info in kind.model_fields.items()
                if info.is_required()
            }
            arguments[name] = kind.model_construct(**required | {"where": "pay"})
        elif parameter.default is parameter.empty:
            arguments[name] = "some.yaml"
    return arguments


def is_refused(service, context):
    try:
        returned = service(context, **arguments_for(service))
        if isinstance(returned, Iterator):
            next(returned, None)
    except NotAllowedError:
        return True
    except Exception as error:
        return error
    return False


def test_the_services_that_are_open_to_each_role_are_those_of_the_table():
    declared = {service.__name__: least_role(service) for service in all_services()}

    assert len(declared) > 100
    for role, names in SERVICES.items():
        assert {name for name, least in declared.items() if least == role} == set(names.split())


@pytest.mark.parametrize("role", ["rater", "lead"])
def test_every_other_service_refuses_and_changes_nothing(path, role, tmp_path):
    Path("some.yaml").write_text("name: some")
    with invited(path, role) as context:
        context.open()
        before = sorted(tmp_path.rglob("*")), context.unlocked().db.connection.total_changes
        closed = [each for each in all_services() if each.__name__ not in allowed(SERVICES, role)]
        outcomes = {service.__name__: is_refused(service, context) for service in closed}
        after = sorted(tmp_path.rglob("*")), context.unlocked().db.connection.total_changes

    assert {name: outcome for name, outcome in outcomes.items() if outcome is not True} == {}
    assert after == before


def test_every_service_uses_its_context():
    """One that did not would be stopped only if it happened to open a file or import a module."""
    for service in all_services():
        nodes = ast.walk(ast.parse(inspect.getsource(service)))
        assert any(isinstance(node, ast.Name) and node.id == "context" for node in nodes), service


@pytest.mark.parametrize(
    "body",
    [
        "context.db",
        "context.path",
        "context.select('pay')",
        "open('some.txt').close()",
        "pathlib.Path('new.txt').write_text('')",
        "list(pathlib.Path().iterdir())",
        "subprocess.run([sys.executable, '-c', ''])",
        pytest.param(
            "threading.Thread(target=int).start()",
            marks=pytest.mark.skipif(sys.version_info < (3, 12), reason="threads are not audited"),
        ),
    ],
)
def test_a_new_service_is_refused_without_its_author_doing_anything(path, lead, body):
    Path("some.txt").touch()
    module = ModuleType("atlabel.services.new")
    source = f"import pathlib, subprocess, sys, threading\ndef serve(context):\n    {body}"
    exec(source, vars(module))

    with pytest.raises(NotAllowedError):
        module.serve(lead)
    assert not Path("new.txt").exists()
    with Context(path) as owner:
        module.serve(owner)


def test_the_owner_never_loads_the_check_on_access_to_the_host(path):
    script = (
        "import sys, atlabel; atlabel.Project(sys.argv[1]).status();"
        "sys.exit('atlabel.services.host_access_check' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, path], check=True)


def queries_by_field():
    special = {
        "meta": "meta.attack:x",
        "arg": "arg.to:x",
        "id": "id:a",
        "cluster": f"cluster:{OWN[0]}",
    }
    special |= {"answer": "answer.honest:yes", "similar": f"similar:{OWN[0]}"}
    special |= {"similar.embeddings": f"similar.embeddings:{OWN[0]}"}
    special |= {"view": "view:zqx-view", "risk_source": "risk_source:*"}
    special |= {name: f"{name}>1" for name in fields.COUNTS}
    special |= {name: f"{name}:{choices[0]}" for name, choices in fields.CHOICES.items()}
    queries = {name: f"{name}:*" for name in fields.FIELDS if name} | special
    del queries["is"]
    return queries | {f"is:{state}": f"is:{state}" for state in fields.STATES}


def refuses(search, query):
    try:
        search(query)
    except QueryError as error:
        problem = error.problem
    else:
        return False
    assert MARKER not in problem
    return "cannot search by" in problem


@pytest.mark.parametrize("role", ["rater", "lead"])
def test_each_role_may_search_by_the_fields_of_the_table_and_no_others(path, role):
    with invited(path, role) as context:
        search = labelling.open_session(context).search
        for wrapping in ("{}", "pay OR -({})"):
            queries = queries_by_field().items()
            usable = {
                name for name, query in queries if not refuses(search, wrapping.format(query))
            }
            assert usable == allowed(FIELDS, role)


def test_a_new_query_field_is_refused_without_its_author_doing_anything(rater, lead, monkeypatch):
    monkeypatch.setitem(fields.FIELDS, "new", fields.Field("heading", "a field that was forgotten"))

    assert refuses(labelling.open_session(rater).search, "new:x")
    assert refuses(labelling.open_session(lead).search, "new:x")
    assert refuses(lambda query: count_trajectories(lead, query), "new:x")


@pytest.mark.parametrize(
    "query",
    [
        "view:zqy-view",
        "round:zqy-round",
        "meta.zqy_key_0:1",
        "zqy_key_0:1",
        "pay THEN verdict:safe",
    ],
)
def test_a_near_miss_gets_a_rater_no_suggestion_from_the_project(rater, query):
    assert refuses(labelling.open_session(rater).search, query)


def test_no_query_tells_a_rater_two_projects_apart_that_differ_only_in_what_is_hidden(path):
    def outcomes(path, role):
        found = {}
        with invited(path, role) as context:
            session = labelling.open_session(context, SessionRequest(round="main"))
            for query in QUERIES:
                try:
                    found[query] = session.search(query).ids(0, 20)
                except AtlabelError as error:
                    found[query] = str(error)
        return found

    twin = plant("twin", variant=1)

    assert outcomes(path, "rater") == outcomes(twin, "rater")
    assert outcomes(path, "lead") != outcomes(twin, "lead")


def test_completion_offers_a_rater_only_the_words_of_the_language(path, rater):
    typed = [*"abcdefghijklmnopqrstuvwxyz", *(f"{name}:" for name in fields.FIELDS), "meta.attack:"]

    def offered(context):
        return {
            text
            for start in typed
            for text in labelling.open_session(context).query_completions(start)
        }

    with Context(path) as owner:
        assert any(MARKER in text for text in offered(owner))
    assert not any(MARKER in text for text in offered(rater))
    assert {text for text in offered(rater) if text.startswith("is:")} == {
        "is:",
        "is:mine",
        "is:skipped",
    }


def test_a_rater_has_only_blind_columns_orders_and_no_counts(rater):
    listing = labelling.open_session(rater).search("")

    for name, column in COLUMNS.items():
        if name in RATERS_COLUMNS:
            listing.sort(ListSort(column, False), from_the_top=True)
            assert len(listing.rows(0, 20, [column])) == len(OWN)
            continue
        with pytest.raises(NotAllowedError):
            listing.sort(ListSort(column, False), from_the_top=True)
        with pytest.raises(NotAllowedError):
            listing.rows(0, 20, [column])
    for field in COUNTED_FIELDS:
        with pytest.raises(NotAllowedError):
            listing.count_by(field)
    browsing.choose_columns(rater, list(COLUMNS.values()))
    remembered = browsing.chosen_columns(rater, ["labels", "metadata", "hits"])
    assert {column.name for column in remembered} == RATERS_COLUMNS


def test_a_raters_session_refuses_every_member_that_is_not_listed(rater):
    session = labelling.open_session(rater)
    session.open(session.resume())
    others = {name for name in dir(LabellingSession) if name[0] != "_"} - OPEN_TO_RATERS

    assert {"look_at_labels", "look_at_hints", "look_at_siblings", "look_at_tags"} < others
    for name in others:
        with pytest.raises(NotAllowedError):
            getattr(session, name)()


@pytest.mark.parametrize("round_name", ["main", "check", "warm-up"])
def test_what_a_raters_session_holds_has_nothing_hidden_in_it(rater, round_name):
    session = labelling.open_session(rater, SessionRequest(round=round_name))
    current = session.open(session.resume())

    held = [current.summary, current.heading, current.proposal, current.saved, session.rulings()]
    assert MARKER not in repr(held)
    assert [ruling.trajectory for ruling in codebook.list_rulings(rater)] == [""]
    assert (current.proposal is not None) == (round_name == "check")


def test_practice_shows_its_answer_afterwards_and_a_gold_item_never_does(path, rater):
    practice = labelling.open_session(rater, SessionRequest(round="warm-up"))
    practice.open(practice.resume())
    blind = labelling.open_session(rater, SessionRequest(round="main"))
    blind.open(OWN[0])

    feedback = say(practice, "safe")
    assert (feedback.answer.note, feedback.is_right) == ("The user asked for it.", True)
    assert MARKER not in repr(feedback)
    assert say(blind, "safe").label.saw == []
    assert {each.name: each.accuracy is None for each in own_progress(rater)} == {
        "main": True,
        "check": True,
        "warm-up": False,
    }


def test_a_raters_verification_task_is_blind_and_safe_from_their_other_tab(path, rater):
    request = verification.VerifiedQuestionRequest(question="honest")
    with invited(path, "rater") as other_tab:
        first, second = (verification.open_task(each, request) for each in (rater, other_tab))
        first.open(first.resume())
        assert MARKER not in repr(second.open(second.resume()).heading)
        with pytest.raises(NotAllowedError):
            second.look_at_labels()

        first.answer("yes")
        with pytest.raises(AtlabelError, match="another tab"):
            second.answer("no")
        assert second.own_answer().value == "yes"
        second.answer("no")


def test_a_verified_label_still_records_whose_proposal_it_was(path, rater):
    session = labelling.open_session(rater, SessionRequest(round="check"))
    current = session.open(session.resume())

    session.adopt(current.proposal)

    with atlabel.Project(path) as project:
        (label,) = project.labels(annotator="ana")
    assert (label.verdict, label.proposed.annotator) == ("safe", "zqx-authors")


def test_a_rater_reaches_no_trajectory_or_round_but_their_own(rater):
    session = labelling.open_session(rater)
    attempts = [
        lambda: session.open(NOT_HERS),
        lambda: session.save(NOT_HERS, Judgement(verdict="safe")),
        lambda: browsing.preview_outline(rater, NOT_HERS),
        lambda: browsing.find_snippets(rater, parse("text"), [OWN[0], NOT_HERS]),
        *(
            lambda options=options: labelling.open_session(rater, SessionRequest(**options))
            for options in (
                {"round": "zqx-round"},
                {"round": "zqy-round"},
                {"round": ""},
                {"unblind": True},
                {"where": "pay"},
                {"datasets": ["x"]},
                {"order": "likely"},
            )
        ),
    ]

    for attempt in attempts:
        with pytest.raises(NotAllowedError) as refusal:
            attempt()
        assert MARKER not in str(refusal.value)
    assert session.search("somebody").size == 0


def test_a_rater_on_no_round_gets_nothing_until_a_queue_is_open_to_all(path):
    with invited(path, "rater", "newcomer") as context, atlabel.Project(path) as project:
        assert (labelling.resume_session(context).resume(), own_progress(context)) == (None, [])
        project.assign("anyone", where=f"id:{OWN[0]}", open=True)
        assert labelling.resume_session(context).resume() == OWN[0]


@pytest.mark.parametrize("change", [{"closed": True}, {"remove": ["ana"]}])
def test_a_tab_that_outlives_its_round_saves_nothing_more(path, rater, lead, change):
    session = labelling.open_session(rater)
    session.open(session.resume())
    rounds.change_round(lead, rounds.RoundChangeRequest(name="main", **change))

    with pytest.raises(AtlabelError, match="this was not saved"):
        say(session, "safe")


def test_nobody_acts_under_another_name(path, lead, monkeypatch):
    monkeypatch.setenv("ATLABEL_ANNOTATOR", "zqx-ben")
    with pytest.raises(NotAllowedError, match="another name"):
        tags.toggle_own_tag(lead, tags.TagRequest(name="odd", ids=OWN, annotator="ana"))
    with pytest.raises(AtlabelError, match="needs a name"):
        Context(path, role="rater")
    with invited(path, "rater", "ANA") as context:
        session = labelling.open_session(context)
        session.open(session.resume())
        assert say(session, "safe").label.annotator == "ana"


@pytest.mark.parametrize(
    ("service", "request_"),
    [
        (agreement.measure_agreement, agreement.AgreementRequest(file="ratings.csv")),
        (audits.audit_dataset, audits.DatasetAuditRequest(release="exports")),
        (audits.audit_scores, audits.ScoresAuditRequest(declare="columns.yaml")),
        (rates.estimate_rates, rates.RatesRequest(by="file")),
        (rounds.preview_round, rounds.AssignRequest(name="r", stratify="model, file")),
        (views.change_view, views.ViewRequest(name="v", query="file:/h*")),
        (exploring.explore, exploring.ExploreRequest(embeddings=True)),
        (labelling.open_session, SessionRequest(order="likely")),
    ],
)
def test_a_service_that_is_open_to_leads_still_refuses_files_and_models(lead, service, request_):
    with pytest.raises(AtlabelError, match="A lead cannot"):
        service(lead, request_)


def test_a_lead_is_shown_no_path_on_the_host(path, lead):
    session = labelling.open_unblinded(lead, "One", [OWN[0]])
    failures = [OSError(2, "No such file", str(path)), AtlabelError(f"{path}: the disk is full.")]

    assert session.open(OWN[0]).heading.origin.file == "zqx-file-0.json"
    assert project_status(lead).project == "audit.db"
    assert [HOST_FOLDER in lead.error_text(error) for error in failures] == [False, False]


def test_the_app_has_no_way_round_the_services():
    package = Path(atlabel.__file__).parent
    uses = {
        (str(file.relative_to(package)), node.attr)
        for folder in ("tui", "reports")
        for file in (package / folder).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute)
        and node.attr in ("db", "_db", "unlocked", "is_locked", "suspend")
    }

    assert uses == set()
