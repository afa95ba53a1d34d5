"""python -m benchmarks [NAME...] [OPTIONS]"""

import argparse
import compileall
import os
import tempfile
from pathlib import Path

import atlabel
from benchmarks import (
    against_release,
    app,
    discovery,
    folding,
    importing,
    intervals,
    quality,
    quotations,
    redaction,
    saber_tasks,
    saves,
    scale,
    scout,
    shell_rules,
    speed,
    verification,
    web,
)

BENCHMARKS = {
    "alpha": speed.alpha,
    "sandbox": speed.sandbox_step,
    "import": importing.agentdojo,
    "short": importing.short_records,
    "labels": importing.labels,
    "saves": saves.during_long_commands,
    "scout": scout.compare,
    "keys": app.keys,
    "web": web.raters,
    "scale": scale.at_each_size,
    "release": against_release.compare,
    "large": scale.large_file,
    "coverage": intervals.coverage,
    "halving": verification.halving,
    "rules": quality.rules,
    "saber": shell_rules.saber,
    "secrets": redaction.secrets,
    "tasks": saber_tasks.speed,
    "replays": saber_tasks.replays,
    "ranker": quality.ranker,
    "quotations": quotations.errors,
    "behaviour": discovery.behaviour,
    "embeddings": discovery.embeddings,
    "explore": discovery.speed,
    "folding": folding.hidden_share,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--gigabytes", type=float, default=5, help="The size of the large file.")
    parser.add_argument("--potato", type=os.path.abspath, help="Potato's program, to compare with.")
    parser.add_argument("--scout", type=os.path.abspath, help="A Python that has inspect-scout.")
    parser.add_argument("--copies", type=int, default=100, help="Copies of each log, in scout.")
    parser.add_argument("--release", type=os.path.abspath, help="A Python that has commit 3cf7741.")
    parser.add_argument(
        "--old-project", type=os.path.abspath, help="The project that it made in an earlier run."
    )
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="The real files.")
    parser.add_argument("--samples", type=int, default=200, help="Samples in a batch of coverage.")
    parser.add_argument(
        "--studies", nargs="+", choices=intervals.STUDIES, help="Parts of coverage."
    )
    parser.add_argument("--raters", type=int, default=25, help="People at once, in web.")
    parser.add_argument(
        "--seconds",
        type=float,
        default=120,
        help="How long they label, or a job may take in saves.",
    )
    options = parser.parse_args()
    options.data = options.data.resolve()
    # As an install does. Otherwise a checkout may compile its source on every launch.
    compileall.compile_dir(Path(atlabel.__file__).parent, quiet=1)
    for name in options.names or BENCHMARKS:
        print(f"\n## {name}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            BENCHMARKS[name](options)
