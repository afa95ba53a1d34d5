"""Has models read many trajectories, one job for each. `judge` and `ask` share this."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from atlabel.llm.cancellation import Cancellation
from atlabel.llm.jobs import Batch, JobOptions, JobResult, run_jobs
from atlabel.llm.model import CHARACTERS_PER_TOKEN, ModelRequest
from atlabel.model.batches import batched
from atlabel.model.identity import SHORT_ID
from atlabel.model.progress import tracked
from atlabel.model.trajectory import Trajectory
from atlabel.store.corpus import trajectories
from atlabel.store.database import Database

_TYPICAL_REPLY_TOKENS = 300
_LOADED_AT_ONCE = 500
# Servers have no common code for a request that does not fit the model, only these words.
_TOO_LONG = re.compile(r"context (length|window|size)|prompt is too long")
_TOO_LONG_ADVICE = (
    "A request did not fit the model. With a lower `context`, long trajectories are read in "
    "smaller parts. Try two characters for each token of the model's window."
)


class TrajectoryPrompter(Protocol):
    """Something that puts trajectories to a model, such as a judge."""

    @property
    def name(self) -> str:
        """What its jobs are called in errors and in the log."""

    def requests(self, trajectory: Trajectory) -> list[ModelRequest]:
        """Return one request for each part of the trajectory."""


PrompterT = TypeVar("PrompterT", bound=TrajectoryPrompter)
ValueT = TypeVar("ValueT")


def estimate_tokens(db: Database, wanted: Sequence[tuple[TrajectoryPrompter, str]]) -> int:
    """Estimate the tokens that it takes to put each trajectory, given by its id, to its model."""
    return sum(
        len(request.steps[-1].text) // CHARACTERS_PER_TOKEN + _TYPICAL_REPLY_TOKENS
        for prompter, id_ in tracked(wanted, "Estimating", len(wanted))
        for request in prompter.requests(trajectories.load(db, id_))
    )


def read_trajectories(
    db: Database,
    work: Callable[[tuple[PrompterT, Trajectory], Cancellation], JobResult[ValueT]],
    wanted: Sequence[tuple[PrompterT, str]],
    options: JobOptions,
    batch: Batch,
) -> Iterator[ValueT]:
    """Run `work` on each pair, and yield the values. Only some trajectories are loaded at once."""
    for chunk in batched(wanted, _LOADED_AT_ONCE):
        if batch.stopped:
            break
        jobs = [
            (f"{prompter.name} on {id_[:SHORT_ID]}", (prompter, trajectories.load(db, id_)))
            for prompter, id_ in chunk
        ]
        yield from run_jobs(work, jobs, options, batch)
    if any(_TOO_LONG.search(error["message"]) for error in batch.errors):
        batch.notes.append(_TOO_LONG_ADVICE)
