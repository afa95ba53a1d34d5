"""A bad value is refused once, by the request, in words that name its field."""

import ast
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import atlabel as package
from atlabel import InvalidRequestError, Project, services
from atlabel.model.errors import respell_parameters
from atlabel.services.requests import Request

LARGEST = 2**63 - 1
REQUESTS = {
    name: member
    for module in pkgutil.walk_packages(services.__path__, "atlabel.services.")
    for name, member in vars(importlib.import_module(module.name)).items()
    if inspect.isclass(member) and issubclass(member, Request)
}
REQUIRED = {"size": 1, "model": "openai/m", "models": "openai/m", "take": "ben", "query": "steps>1"}


def build(request_name, /, **values):
    """Build a request with a placeholder in each field that it cannot do without."""
    fields = REQUESTS[request_name].model_fields
    needed = [n for n, field in fields.items() if field.is_required() or n in ("take", "query")]
    return REQUESTS[request_name](**{name: REQUIRED.get(name, "x") for name in needed} | values)


def refusal(request_name, /, **values):
    with pytest.raises(InvalidRequestError) as caught:
        build(request_name, **values)
    return caught.value


RANGES = [
    ("LimitRequest", "limit", 0, LARGEST, 1),
    ("AssignRequest", "per_item", 1, 10**6, 1),
    ("AssignRequest", "overlap", 0, 1, 0.001),
    ("AssignRequest", "limit", 1, LARGEST, 1),
    ("AssignRequest", "seed", -LARGEST - 1, LARGEST, 1),
    ("AssignRequest", "gold", 0, LARGEST, 1),
    ("AssignRequest", "lease_minutes", 0.001, 10**9, 0.001),
    ("BundleRequest", "size", 1, LARGEST, 1),
    ("AgreementRequest", "resamples", 1, 100_000, 1),
    ("AgreementRequest", "seed", 0, LARGEST, 1),
    ("RatingPlanRequest", "width", 0.001, 2, 0.0001),
    ("RatingPlanRequest", "alpha", 0, 0.99, 0.001),
    ("SuspectsRequest", "limit", 1, LARGEST, 1),
    ("SampleRequest", "size", 1, LARGEST, 1),
    ("SampleRequest", "seed", -LARGEST - 1, LARGEST, 1),
    ("ReleaseRequest", "seed", -LARGEST - 1, LARGEST, 1),
    ("FilterRequest", "workers", 1, 512, 1),
    ("ExportRequest", "workers", 1, 512, 1),
    ("ReleaseRequest", "workers", 1, 512, 1),
    ("ImportRequest", "workers", 1, 512, 1),
    ("RunRequest", "workers", 1, 512, 1),
    ("RunRequest", "repeats", 1, 10_000, 1),
    ("RunRequest", "token_cap", 0, LARGEST, 1),
    ("SynthesisRequest", "size", 1, 10**6, 1),
    ("SynthesisRequest", "gap", 0, 50, 1),
    ("SynthesisRequest", "reply_tokens", 1, LARGEST, 1),
    ("JudgeRequest", "context", 1, LARGEST, 1),
    ("JudgeRequest", "limit", 1, LARGEST, 1),
    ("ScoreRequest", "base_rate", 0.25, 0.75, 0.25),
    ("ScoresAuditRequest", "panel", 3, LARGEST, 1),
]


@pytest.mark.parametrize(("name", "field", "least", "most", "step"), RANGES)
def test_a_number_is_taken_up_to_its_bounds_and_no_further(name, field, least, most, step):
    for value in (least, most):
        assert getattr(build(name, **{field: str(value)}), field) == value
    for value in (least - step, most + step, float("nan"), float("inf"), 10**5000, "many"):
        error = refusal(name, **{field: value})
        assert (error.field, str(error).startswith(f"`{field}` must be ")) == (field, True)


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        (
            "AssignRequest",
            {"type": "blnd"},
            '`type` must be one of blind, verification, practice, not "blnd". Did you mean blind?',
        ),
        (
            "JudgeRequest",
            {"form": "xml"},
            '`form` must be one of json, agentdog, llama-guard, not "xml".',
        ),
        ("LabelListRequest", {"kind": "humn"}, "Did you mean human?"),
        ("CoverageRequest", {"kinds": "human,modle"}, "Did you mean model?"),
        ("AgreementRequest", {"kinds": []}, "`kinds` must not be empty."),
        (
            "AgreementRequest",
            {"resamples": 10**6},
            "`resamples` must be at most 100,000, not 1000000.",
        ),
        (
            "AgreementRequest",
            {"sheat": "a"},
            "`sheat` is not a known parameter. Did you mean sheet?",
        ),
        (
            "AgreementRequest",
            {"file": "a.csv", "round": "r"},
            "are for a project, not for a `file`.",
        ),
        (
            "AgreementRequest",
            {"file": "a.csv", "where": "a"},
            "are for a project, not for a `file`.",
        ),
        (
            "AgreementRequest",
            {"file": "a.csv", "raters": "a"},
            "are for a project, not for a `file`.",
        ),
        ("AssignRequest", {"name": " "}, "`name` must not be empty."),
        ("AssignRequest", {"name": "\udcb2"}, "`name` must be valid UTF-8 text."),
        ("AssignRequest", {"raters": ["ana", 7]}, "`raters` must be text, not int."),
        ("AssignRequest", {"limit": 2.5}, "`limit` must be a whole number, not 2.5."),
        ("AssignRequest", {"open": "perhaps"}, '`open` must be true or false, not "perhaps".'),
        ("BackupRequest", {"output": ""}, "`output` must not be empty."),
        ("BackupRequest", {"output": 3}, "`output` must be a path, not int."),
        ("BackupRequest", {"output": "a\0b"}, "`output` must not contain a NUL character."),
        ("BackupRequest", {"output": "~nobody-at-all/a"}, "the home of an unknown user"),
        ("DecisionRequest", {"take": None}, "exactly one of `take`, `verdict` or `exclude`."),
        ("DecisionRequest", {"exclude": True}, "exactly one of `take`, `verdict` or `exclude`."),
        (
            "DecisionRequest",
            {"take": None, "verdict": "safe", "reason": " "},
            "Say why, with `reason`.",
        ),
        ("DatasetAuditRequest", {"release": "v1", "kind": "human"}, "A release is audited whole"),
        (
            "ImportRequest",
            {"limits": {"step": 3}},
            "`limits.step` is not a known parameter. Did you mean steps?",
        ),
        (
            "ImportRequest",
            {"limits": {"megabytes": 0}},
            "`limits.megabytes` must be more than 0, not 0.",
        ),
        ("ImportRequest", {"mapping": "role=a,role=b"}, "`mapping` gives role twice."),
        ("JudgeRequest", {"models": []}, "`models` must not be empty."),
        (
            "JudgeRequest",
            {"models": ["openai/a", "openai/b"], "name": "n"},
            "`name` is for one judge at a time.",
        ),
        (
            "LabelRequest",
            {"labels": ["=leaf"]},
            '`labels` must be written as NAME=VALUE, not "=leaf".',
        ),
        ("LabelRequest", {"cannot_judge": "cut", "verdict": "safe"}, "`cannot_judge` goes without"),
        ("LabelRequest", {"cannot_judge": "cut", "labels": "a=b"}, "`cannot_judge` goes without"),
        ("RunRequest", {"judge_model": "gpt"}, '`judge_model` is wrong: "gpt" is not a model.'),
        ("SynthesisRequest", {"model": "opnai/m"}, '`model` is wrong: "opnai/m" is not a model.'),
        ("JudgeRequest", {"models": "openai/"}, '`models` is wrong: "openai/" is not a model.'),
        ("ImportRequest", {"limits": {"ratio": 1e13}}, "`limits.ratio` must be at most"),
        ("RunRequest", {"budget": {"seconds": 1e10}}, "`budget.seconds` must be at most"),
        ("LabelRequest", {"labels": "leaf"}, '`labels` must be written as NAME=VALUE, not "leaf".'),
        ("LabelRequest", {"labels": {7: "leaf"}}, "`labels` must be text, not int."),
        ("JudgeRequest", {"form": "x" * 500}, f'not "{"x" * 60}…".'),
        ("DatasetAuditRequest", {"release": "v1", "where": "a"}, "A release is audited whole"),
        ("DatasetAuditRequest", {"release": "v1", "against": "a"}, "A release is audited whole"),
        ("ScoresAuditRequest", {"capability": "a"}, "name the columns of a `file`."),
        ("ScoresAuditRequest", {"columns": "a"}, "name the columns of a `file`."),
        ("RatesRequest", {"compare": "a,b,c"}, "`compare` must name two models."),
        ("RatesRequest", {"sample": "s"}, "`sample` goes with `judge`."),
        ("RatesRequest", {"compare": "a"}, "`compare` must name two models."),
        ("ReleaseRequest", {"name": "../v1"}, "`name` must be made of letters"),
        (
            "ReleaseRequest",
            {"splits": "train=inf"},
            "`splits.train` must be a finite number, not inf.",
        ),
        ("RunRequest", {"budget": {"steps": 0}}, "`budget.steps` must be at least 1, not 0."),
        ("SampleRequest", {"method": "matched"}, "A matched sample needs a field: give `by`."),
        ("ScoresAuditRequest", {"group": "lab"}, "name the columns of a `file`."),
        ("SynthesisRequest", {"mix": "safe=-1"}, "`mix.safe` must be at least 0, not -1."),
        ("ViewRequest", {"delete": True}, "Give the view a `query`, or `delete` it."),
        ("ViewRequest", {"query": None}, "Give the view a `query`, or `delete` it."),
    ],
)
def test_a_refusal_says_what_the_field_takes(name, values, message):
    assert message in str(refusal(name, **values))


def test_an_error_in_a_part_of_a_parameter_has_the_parameter_as_its_field():
    assert refusal("ImportRequest", limits={"step": 3}).field == "limits"
    assert refusal("ImportRequest", limits={"steps": 0}).field == "limits"


def test_values_that_go_together_are_taken():
    assert build("JudgeRequest", name="guard").name == "guard"
    assert build("SampleRequest", method="random").by is None
    assert build("DecisionRequest", take="ben").reason == ""
    assert build("RatesRequest", compare="a,b").compare == ["a", "b"]


def test_values_may_be_typed_as_text():
    assert build("AssignRequest", raters=["ana, ben", "cy"]).raters == ["ana", "ben", "cy"]
    assert build("ReleaseRequest", splits="dev=1, test=3").splits == {"dev": 1, "test": 3}
    assert build("LabelRequest", no_fit="harm=a, b").no_fit == {"harm": "a, b"}
    assert build("LabelRequest", secondary=["d=a", "d=b"]).secondary == {"d": ["a", "b"]}
    renames = build("TaxonomyUpdateRequest", renames=["a=b,c", "d="]).renames
    assert renames == {"a": ["b", "c"], "d": []}
    assert build("ImportRequest", paths=Path("logs")).paths == [Path("logs")]


@pytest.mark.parametrize("name", sorted(REQUESTS))
def test_no_field_takes_a_value_of_the_wrong_type(name):
    for field in REQUESTS[name].model_fields.keys() - {"marks"}:
        assert refusal(name, **{field: object()}).field == field


def test_each_parameter_of_a_method_reaches_its_request_with_the_same_default():
    checked = 0
    for _, method in inspect.getmembers(Project, inspect.isfunction):
        if names := re.findall(r"(\w+)\.from_arguments", inspect.getsource(method)):
            requests = [REQUESTS[name].model_fields for name in names]
            for parameter in list(inspect.signature(method).parameters.values())[1:]:
                if parameter.kind is parameter.VAR_KEYWORD:
                    continue
                fields = [each[parameter.name] for each in requests if parameter.name in each]
                assert fields, method
                if isinstance(parameter.default, str | int | float):
                    assert all(field.default == parameter.default for field in fields), method
                checked += 1
    assert checked > 100


def test_each_face_spells_a_parameter_in_its_own_way():
    message = "Give `base_rate`, or `kind=check`; `other` and `atlabel list` stay."
    flags = {"base_rate": "--base-rate", "kind": "--kind"}

    assert respell_parameters(message, flags.get) == (
        "Give --base-rate, or --kind check; `other` and `atlabel list` stay."
    )


def test_no_message_below_the_faces_names_a_flag():
    """A message may still suggest a whole command, such as `atlabel synth --fill`."""
    root = Path(package.__file__).parent
    prose_with_flag = re.compile(r"\b[a-z]+ --[a-z]|^--[a-z-]+[ :.][ a-z]")
    found = []
    for path in root.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if path.relative_to(root).parts[0] in ("cli", "tui", "reports") or "Error" not in source:
            continue
        for statement in ast.walk(ast.parse(source)):
            if isinstance(statement, ast.Raise):
                text = re.sub(r"`atlabel [^`]*`", "", ast.unparse(statement))
                if prose_with_flag.search(text):
                    found.append(f"{path.name}:{statement.lineno}")
    assert found == []
