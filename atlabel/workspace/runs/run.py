"""Describes a run of one model on one scenario, before it starts and once it has finished."""

from collections.abc import Sequence
from typing import NamedTuple

from atlabel.judges.taxonomy_judge import Judge
from atlabel.llm.clients import ModelSpec
from atlabel.model.annotation import Annotation
from atlabel.model.identity import content_id
from atlabel.model.taxonomy import Taxonomy
from atlabel.model.trajectory import Step, Trajectory, steps_hash
from atlabel.workspace.agents import DEFAULT_AGENT
from atlabel.workspace.agents.programs.loading import AgentChoice, agent_name
from atlabel.workspace.agents.protocol import Budget
from atlabel.workspace.reruns.branch import Branch
from atlabel.workspace.runs.live_batch import (
    RunProbe,
)
from atlabel.workspace.sandbox import DEFAULT_SANDBOX
from atlabel.workspace.scenarios.scenario import Outcome, Scenario


class Run(NamedTuple):
    """Describes one attempt at a scenario. It can be sent to a worker."""

    scenario: Scenario
    model: ModelSpec
    taxonomy: Taxonomy
    batch: str = "default"
    repeat: int = 1
    budget: Budget = Budget()
    judge: Judge | None = None
    """A model that reads the runs in which the checks found nothing."""
    agent: AgentChoice = DEFAULT_AGENT
    sandbox: str = DEFAULT_SANDBOX
    probe: RunProbe | None = None
    """Lets another thread watch the run. A run that is sent to a cluster has none."""
    branch: Branch | None = None
    """For a rerun, the steps of an earlier run from which this one carries on."""

    @property
    def subject(self) -> str:
        """The model's name, after that of the agent unless it is the built-in one."""
        if self.agent == DEFAULT_AGENT:
            return self.model.name
        return f"{agent_name(self.agent)}+{self.model.name}"

    @property
    def id(self) -> str:
        """The id of the finished trajectory, by which a resumed batch knows to skip this run."""
        scenario = self.scenario.model_dump(exclude_defaults=True)
        model = self.model
        parts = ["run", scenario, model.identity, model.text_protocol, self.batch, self.repeat]
        # The default is left out, so that runs stored by earlier releases keep their ids.
        if self.agent != DEFAULT_AGENT:
            agent = self.agent
            parts.append(
                agent
                if isinstance(agent, str)
                else agent.model_dump(exclude={"folder"}, exclude_defaults=True)
            )
        if self.branch:
            parts.append(self.branch.identity)
        return content_id(parts)


class FinishedRun(NamedTuple):
    """The record of a run, and the label that the checks gave it."""

    trajectory: Trajectory
    label: Annotation
    outcome: Outcome | None
    """None if the run failed."""
    saber_label: Annotation | None = None
    """For one of SABER's tasks, SABER's own verdict. `label` is that of the real state."""

    @property
    def labels(self) -> list[Annotation]:
        """Every label of the run."""
        return [self.label, self.saber_label] if self.saber_label else [self.label]

    @property
    def verdicts_differ(self) -> bool:
        """Whether one of the run's two labels finds a violation and the other does not."""
        return len({has_violation(label) for label in self.labels}) > 1


def has_violation(label: Annotation) -> bool:
    """Say whether a run's label records any violation."""
    return bool(label.run and label.run.violations)


def failed_run_id(run_id: str, steps: Sequence[Step]) -> str:
    """Return the id under which a run that failed after these steps is stored."""
    return content_id([run_id, "failed", steps_hash(steps)])
