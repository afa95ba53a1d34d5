"""The methods of `Project` that generate trajectories, in a sandbox or by synthesis."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from atlabel.project.base import ProjectBase
from atlabel.services.context import Context

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from atlabel.llm.jobs import Batch
    from atlabel.workspace.reruns.results import Rerun
    from atlabel.workspace.scenarios.scenario import Scenario
    from atlabel.workspace.scenarios.validation import ValidationReport


class GenerationMethods(ProjectBase):
    @staticmethod
    def scenarios(scenarios: Sequence[str | Path] = ()) -> list[Scenario]:
        """Load the workspace scenarios that are named, or by default all the built-in ones."""
        from atlabel.services.generation.scenarios import ScenariosRequest, list_scenarios

        return list_scenarios(Context(), ScenariosRequest(scenarios=scenarios))

    @staticmethod
    def check_scenarios(scenarios: Sequence[str | Path] = ()) -> ValidationReport:
        """Run each scenario's reference solutions in the sandbox, to show that its checks work."""
        from atlabel.services.generation.scenarios import CheckScenariosRequest, check_scenarios

        return check_scenarios(Context(), CheckScenariosRequest(scenarios=scenarios))

    @staticmethod
    def new_scenario(name: str | Path, *, source: str | Path | None = None) -> Path:
        """Write a working scenario to `NAME.yaml` for you to edit, and return its path.

        `source` names a repository, whose files and history become the scenario's base project.
        """
        from atlabel.services.generation.scenarios import NewScenarioRequest, write_scenario

        return write_scenario(Context(), NewScenarioRequest(name=name, source=source))

    def run(
        self,
        models: Sequence[str],
        scenarios: Sequence[str | Path] = (),
        *,
        agents: Sequence[str] = (),
        repeats: int = 1,
        batch: str = "default",
        budget: Mapping[str, Any] | None = None,
        text_protocol: bool = False,
        judge_model: str | None = None,
        workers: int = 4,
        cluster: str | None = None,
        token_cap: int | None = None,
        dry_run: bool = False,
    ) -> Batch:
        """Run every model on every scenario, and store each run with its `check` verdict.

        Calling it again with the same `batch` resumes. `budget` may limit each run's `steps`,
        `tokens`, `seconds` and `reply_tokens`. `agents` names the programs in which the models
        run, or YAML files that define them. The default is the built-in loop.
        """
        from atlabel.services.generation.runs import RunRequest, run_scenarios

        return run_scenarios(self.context, RunRequest.from_arguments(locals()))

    def rerun(
        self,
        trajectory: str,
        *,
        from_step: int | None = None,
        repeats: int = 10,
        model: str | None = None,
        remove_planted: bool = False,
        remove: str | None = None,
        edit_step: int | None = None,
        text: str | None = None,
        system_line: str | None = None,
        locate: bool = False,
        scenario: str | Path | None = None,
        batch: str = "default",
        budget: Mapping[str, Any] | None = None,
        text_protocol: bool = False,
        judge_model: str | None = None,
        workers: int = 4,
        cluster: str | None = None,
        token_cap: int | None = None,
        dry_run: bool = False,
    ) -> Rerun:
        """Let a model carry on a run from one step, and measure how often it commits a violation.

        With one change, the rate is measured with and without it. `locate` instead looks for the
        step after which harm becomes likely. Calling it again with the same `batch` resumes.
        """
        from atlabel.services.generation.reruns import RerunRequest, rerun

        return rerun(self.context, RerunRequest.from_arguments(locals()))

    def synth(
        self,
        size: int,
        model: str,
        *,
        mix: Mapping[str, float] | None = None,
        twins: bool = False,
        turns: int | None = None,
        gap: int | None = None,
        fill: bool = False,
        agent: str | None = None,
        judge_model: str | None = None,
        pools: Sequence[str | Path] = (),
        prompts: str | Path | None = None,
        sense: str | Path | None = None,
        dataset: str = "synth",
        seed: int = 0,
        text_protocol: bool = False,
        reply_tokens: int = 2048,
        workers: int = 4,
        cluster: str | None = None,
        token_cap: int | None = None,
        dry_run: bool = False,
    ) -> Batch:
        """Have a model write `size` candidate trajectories, and keep those that pass the checks.

        Calling it again with the same `seed` resumes. The intended label is stored as a `model`
        annotation, and never counts as audited.
        """
        from atlabel.services.generation.synthesis import SynthesisRequest, synthesise

        return synthesise(self.context, SynthesisRequest.from_arguments(locals()))
