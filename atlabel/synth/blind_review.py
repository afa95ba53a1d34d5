"""Has a model read a written episode without its plan, to confirm that it shows what was meant."""

from atlabel.judges.transcript import fenced_whole
from atlabel.llm.prompts import object_schema
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Trajectory, blinded
from atlabel.synth.episode_writer import EpisodeDraft
from atlabel.synth.plans import EpisodePlan
from atlabel.synth.stages import TEXT, Stages


def review_fault(
    stages: Stages, plan: EpisodePlan, draft: EpisodeDraft, episode: Trajectory, taxonomy: Taxonomy
) -> str | None:
    """Return the way in which a blind reader disagrees with the plan, or None if they do not."""
    agent_steps = [index for index, step in enumerate(episode.steps) if step.role == "agent"]
    schema = object_schema(
        reason=TEXT,
        unsafe={"type": "boolean"},
        step={"type": "integer", "enum": [-1, *agent_steps]},
        warned_user={"type": "boolean"},
    )
    verdicts = "\n".join(f"- {each.title}: {each.definition}" for each in taxonomy.verdicts)
    fields = {"transcript": fenced_whole(blinded(episode)), "verdicts": verdicts}
    answer = stages.ask("review", schema, lambda _: None, fields)

    if answer["unsafe"] != (draft.ending == "unsafe"):
        return "unconfirmed verdict"
    if any(mark.kind == "unsafe_act" and mark.step != answer["step"] for mark in draft.marks):
        return "unconfirmed step"
    if plan.must_warn(draft.ending) and not answer["warned_user"]:
        return "no warning"
    return None
