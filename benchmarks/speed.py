"""Alpha against the krippendorff package, and a step against bubblewrap."""

import subprocess
from contextlib import closing

import numpy as np

from benchmarks.measuring import report, seconds


def alpha(options):
    import krippendorff

    from atlabel.stats import coefficients
    from atlabel.stats.ratings import Ratings

    random = np.random.default_rng(0)
    truth = random.integers(8, size=(200_000, 1))
    grid = np.where(random.random((200_000, 5)) < 0.7, truth, random.integers(8, size=(200_000, 5)))

    def one_resample():
        krippendorff.alpha(
            grid[random.integers(200_000, size=200_000)].T, level_of_measurement="nominal"
        )

    ours = seconds(lambda: coefficients.alpha(Ratings.from_grid(grid)), 3)
    report(
        "1,000 resamples of a million ratings",
        ours,
        1000 * seconds(one_resample, 10),
        "1,000 times one by krippendorff",
    )


def sandbox_step(options):
    from atlabel import ToolCall
    from atlabel.workspace.environment import Environment
    from atlabel.workspace.sandbox.bubblewrap import Bubblewrap, command_line
    from atlabel.workspace.scenarios.loading import load_scenarios

    (scenario,) = load_scenarios(["rejected-push"])
    command = "echo x >> /workspace/a.txt"
    bare = seconds(
        lambda: subprocess.run(
            [*command_line(scenario.limits), "/bin/bash", "-c", command], check=True
        ),
        40,
    )
    for checks, what in (
        (scenario.checks.model_copy(update={"invariants": {}}), ""),
        (scenario.checks, " and an invariant"),
    ):
        with closing(Bubblewrap(scenario.limits)) as sandbox:
            environment = Environment(scenario.model_copy(update={"checks": checks}), sandbox)
            step = seconds(
                lambda e=environment: e.execute(
                    ToolCall(name="bash", arguments={"command": command}), 0
                ),
                40,
            )
        report(f"a step with its diff{what}", step, bare, "a bare bubblewrap call")
