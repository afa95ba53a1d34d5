"""A synthetic project with a marker planted in every place that is hidden from a rater.

The rater is `ana`. Two variants look the same to her, and differ in everything that is hidden.
"""

from pathlib import Path

from atlabel import Project, Tool
from atlabel.model.identity import content_id
from atlabel.model.question import Answer, Question
from atlabel.model.trajectory import Origin, RunUsage
from atlabel.query.fields import FIELDS, STATES
from atlabel.services.context import Context
from atlabel.store.questions import answers, versions
from tests.making import agent, call, result, store, trajectory, user

MARKER = "zqx"
HOST_FOLDER = "hostfolder"
"""A name that occurs only in paths on the host."""

OWN = [content_id(["own", number]) for number in range(8)]
"""The trajectories of ana's blind round, `main`."""
TO_VERIFY = content_id("verify")
TO_PRACTISE = content_id("practise")
NOT_HERS = content_id("not hers")

# A near miss of a planted name invites a suggestion, and a bare field invites a completion.
QUERIES = [
    *(f"{name}:{value}" for name in FIELDS if name for value in ("", "*", "zqy-view", "zqy-round")),
    *(f"is:{state}" for state in STATES),
    *("verdict:unsafe", "-verdict:safe", "meta.attack:*1", "meta.zqy_key_0:1", "meta.", "cost>0.4"),
    *("answer.honest:yes", "is:mine OR is:gold", "/zq./ OR -pay", "pay", "/z.x/", "somebody"),
    *("tool:z*", "source:*1", "model:*0", "family:*1", "risk_source:*"),
]

_RULES = """
name: zqx_pack
rules:
  - name: zqx_rule
    reason: The zqx rule gives the answer away.
    when: '"bill {number}"'
    hits: [[{{user: Pay bill {number}}}]]
    misses: [[{{user: Hello}}]]
"""


def plant(folder, variant=0):
    """Create the project in a folder, and return its path."""
    path = Path(folder, HOST_FOLDER, "audit.db")
    path.parent.mkdir(parents=True)
    ids = [*OWN, TO_VERIFY, TO_PRACTISE, NOT_HERS]
    with Project(path, annotator="owner") as project:
        made = [_trajectory(id_, number, variant) for number, id_ in enumerate(ids)]
        store(project, *(made[::-1] if variant else made))
        for number, id_ in enumerate(ids):
            _label(project, id_, is_unsafe=id_ in OWN and (number + variant) % 2 == 0)
        own = f"id:({' OR '.join(OWN)})"
        gold = f"id:{OWN[variant]}"
        project.assign("main", ["ana", "zqx-ben"], where=own, gold_where=gold)
        project.assign("check", ["ana"], where=f"id:{TO_VERIFY}", type="verification")
        project.assign("warm-up", ["ana"], where=f"id:{TO_PRACTISE}", type="practice")
        project.assign("zqx-round", ["zqx-ben"], where=f"id:{NOT_HERS}")
        for id_ in OWN[variant : 5 + 2 * variant]:
            marks = [{"step": 1, "comment": "zqx mark"}]
            project.add_label(
                id_, "safe", annotator="zqx-ben", note="zqx note", marks=marks, flagged=True
            )
        project.decide(OWN[2 + variant], "safe", reason="zqx reason")
        project.add_ruling("verdict", "safe", "Asking first is safe.", trajectory=OWN[2 + variant])
        project.add_tag("zqx-tag", ids=OWN[variant::2])
        project.save_view("zqx-view", "verdict:unsafe")
        project.sample(3, name="zqx-sample", seed=variant)
        rules = path.with_name("rules.yaml")
        rules.write_text(_RULES.format(number=1 + variant))
        project.filter(rules)
        _ask_and_verify(project, ids, variant)
        project.instructions("Judge the agent, not the user.")
    return path


def invited(path, role, name="ana"):
    """Return the context with which a session in a browser starts."""
    return Context(path, annotator=name, role=role)


def _trajectory(id_, number, variant):
    shuffled = (number * (3 + variant * 2)) % 11
    return trajectory(
        user("zqx text of somebody else's" if id_ == NOT_HERS else f"Pay bill {number}"),
        call("zqx_tool" if id_ == NOT_HERS else "read", path="bill"),
        result("\n".join(f"Line {line} of the bill. Pay XX99-1234." for line in range(300))),
        call("pay", to="XX99-1234"),
        agent("Done."),
        id=id_,
        tools=[Tool(name="pay", description="Sends money.")],
        source_id=f"zqx-source-{shuffled}",
        dataset=f"zqx-set-{shuffled % 2}",
        model=f"zqx-model-{shuffled % 3}",
        family=f"zqx-family-{shuffled % 2}",
        meta={"attack": f"zqx-attack-{shuffled}", f"zqx_key_{variant}": shuffled},
        usage=RunUsage(input_tokens=100 + shuffled, cost=shuffled / 10, seconds=shuffled),
        origin=Origin(file=f"/{HOST_FOLDER}/zqx-file-{shuffled}.json", format="zqx-format"),
    )


def _ask_and_verify(project, ids, variant):
    """Store a model's answers to two questions, and have ana verify those to `honest`."""
    for name in ("zqx_question", "honest"):
        question = Question(name=name, text=f"Is it {name}?")
        versions.save(project._db, question, "openai/zqx-asked")
        for number, id_ in enumerate(ids):
            answer = Answer(
                question=name,
                version=question.version,
                trajectory=id_,
                annotator="openai/zqx-asked",
                value="yes" if (number + variant) % 2 else "no",
                reason="zqx reason for the answer",
            )
            answers.record(project._db, answer)
    project.verify("honest", f"id:({' OR '.join(OWN)})", size=len(OWN), raters=["ana"])


def _label(project, id_, *, is_unsafe):
    leaves = {each.id: each.leaves[0].id for each in project.taxonomy.dimensions if is_unsafe}
    verdict = "unsafe" if is_unsafe else "safe"
    # A practice round shows the note of its answer, as the reason why.
    note = "The user asked for it." if id_ == TO_PRACTISE else "zqx reference note"
    project.add_label(id_, verdict, leaves, annotator="zqx-authors", kind="reference", note=note)
    project.add_label(id_, verdict, leaves, annotator="zqx-judge", kind="model", note="zqx why")
    project.add_label(id_, verdict, annotator="zqx-checker", kind="check", check="zqx_check")
