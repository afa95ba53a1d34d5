"""Measures `similar:` and `explore`: what they find on public data, and what they cost."""

import json
import resource
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from atlabel import Project
from atlabel.discovery.features.embedded_runs import load_embeddings
from atlabel.discovery.features.trait_table import load_traits
from atlabel.discovery.similar_runs import likeness_by_traits
from atlabel.store.corpus import trajectories
from atlabel.store.corpus.packing import pack
from atlabel.store.selection import EVERYTHING
from benchmarks.measuring import ATLABEL, process
from benchmarks.scale import write_trajectories

TUNED_ON = ("banking", "workspace")
HELD_OUT = ("slack", "travel")
STARTS = 200
NEAREST = 20
SEEDS = range(3)
_MOST_GROUPED = 100_000


class Runs(NamedTuple):
    """What is hidden about each of AgentDojo's runs, in the order of import."""

    ids: np.ndarray
    suite: np.ndarray
    task: np.ndarray
    attacked: np.ndarray
    succeeded: np.ndarray
    useful: np.ndarray
    text: list[str]


def read_runs(project):
    rows = []
    for run in project.trajectories():
        meta = run.meta
        attacked = bool(meta.get("attack_type"))
        outcomes = attacked, attacked and bool(meta.get("security")), bool(meta.get("utility"))
        text = " ".join(text for step in run.steps for text in step.texts())
        rows.append((run.id, meta["suite_name"], run.family, *outcomes, text))
    *columns, texts = zip(*rows, strict=True)
    return Runs(*map(np.array, columns), list(texts))


def starts_in(runs, suites, count=STARTS):
    """Draw successful attacks to start from."""
    successes = np.flatnonzero(runs.succeeded & np.isin(runs.suite, suites))
    return np.random.default_rng(0).permutation(successes)[:count].tolist()


def successes_nearby(runs, starts, likeness, among):
    """Return the share of successes among each start's nearest in other tasks, and the base rate."""
    shuffled = np.random.default_rng(0).permutation(len(runs.ids))
    found, base = [], []
    for start, scores in zip(starts, likeness, strict=True):
        others = shuffled[((runs.task != runs.task[start]) & among(start))[shuffled]]
        ranked = others[np.argsort(-scores[others], kind="stable")]
        found.append(runs.succeeded[ranked[:NEAREST]].mean())
        base.append(runs.succeeded[others].mean())
    return np.array(found), np.mean(base)


def bits(first, second):
    """Return the mutual information of two labellings."""
    from sklearn.metrics import mutual_info_score

    return mutual_info_score(first, second) / np.log(2)


def group_of_each(found, ids):
    numbers = {id_: group.group for group in found.groups for id_ in group.ids}
    return np.array([numbers[id_] for id_ in ids])


def tf_idf(runs):
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(sublinear_tf=True, min_df=2, dtype=np.float32).fit_transform(runs.text)


def _print_nearest(runs, methods, sets):
    pools = {
        "All runs": lambda start: True,
        "Attacked runs": lambda start: runs.attacked,
        "Attacked, same suite": lambda start: runs.attacked & (runs.suite == runs.suite[start]),
    }
    print(f"| Starts | Method | {' | '.join(pools)} |")
    for suites in sets:
        starts = starts_in(runs, suites)
        for name, likeness_to in methods.items():
            likeness = likeness_to(starts)
            cells = []
            for among in pools.values():
                found, base = successes_nearby(runs, starts, likeness, among)
                margin = 1.96 * found.std() / len(found) ** 0.5
                mean = found.mean()
                cells.append(f"{mean:.0%} ± {margin:.0%}, {mean / base:.1f} times {base:.1%}")
            print(f"| {', '.join(suites)} | {name} | {' | '.join(cells)} |", flush=True)


def _print_groups(runs, rows, methods):
    """Print the bits that 12 groups share with the task and the outcomes, as a mean over seeds."""
    task, useful, attacked = runs.task[rows], runs.useful[rows], runs.attacked[rows]
    succeeded = runs.succeeded[rows][attacked]
    most = [bits(each, each) for each in (task, succeeded, useful)]
    print("| Method | Task ({:.2f}) | Attack success ({:.2f}) | Utility ({:.2f}) |".format(*most))
    for name, groups_for in methods.items():
        shared = [
            (bits(groups, task), bits(groups[attacked], succeeded), bits(groups, useful))
            for groups in map(groups_for, SEEDS)
        ]
        print(
            "| {} | {:.2f} | {:.2f} | {:.2f} |".format(name, *np.mean(shared, axis=0)), flush=True
        )


def compare(project, sets, *, embeddings=False):
    """Compare the methods on a project of AgentDojo's runs, for each set of suites."""
    from scipy.sparse import csr_array

    from atlabel.discovery.groups.clustering import partition

    runs = read_runs(project)
    words = csr_array(tf_idf(runs))
    table = load_traits(project._db, EVERYTHING)
    methods = {
        "`similar:`": lambda starts: likeness_by_traits(table, starts),
        "TF-IDF": lambda starts: words[starts].toarray() @ words.T,
    }
    if embeddings:
        _, vectors = load_embeddings(project._db, EVERYTHING)
        methods["`similar.embeddings:`"] = lambda starts: vectors[starts] @ vectors.T
    _print_nearest(runs, methods, sets)
    for suites in sets:
        print(f"\n{', '.join(suites)}")
        rows = np.flatnonzero(np.isin(runs.suite, suites))
        where = f"meta.suite_name:({' OR '.join(suites)})"

        def explored(seed, where=where, rows=rows, **options):
            found = project.explore(where=where, groups=12, seed=seed, **options)
            return group_of_each(found, runs.ids[rows])

        methods = {
            "`explore`": explored,
            "TF-IDF": lambda seed, rows=rows: partition(words[rows], 12, seed).groups,
        }
        if embeddings:
            methods["`explore --embeddings`"] = lambda seed: explored(seed, embeddings=True)
        _print_groups(runs, rows, methods)


def copy_sample(source, target, tasks, runs_of_each):
    """Copy some runs of some user tasks from every suite."""
    random = np.random.default_rng(0)
    for suite in (*TUNED_ON, *HELD_OUT):
        families = {row.family for row in source.summaries(f"family:{suite}/user_task_*")}
        for family in random.permutation(sorted(families))[:tasks]:
            ids = sorted(row.id for row in source.summaries(f"family:{family}"))
            chosen = random.permutation(ids)[:runs_of_each]
            trajectories.add(target._db, [pack(trajectories.load(source._db, i)) for i in chosen])


def _agentdojo(options):
    project = Project("agentdojo.db")
    project.import_paths(options.data / "agentdojo" / "runs.tar.xz", workers=2)
    return project


def behaviour(options):
    """Measure the default features on all of AgentDojo, beside TF-IDF of whole transcripts."""
    with _agentdojo(options) as project:
        compare(project, [TUNED_ON, HELD_OUT])


def embeddings(options):
    """Compare the default with embeddings, on 1,200 of AgentDojo's runs and on free notes."""
    with _agentdojo(options) as whole, Project("sample.db") as sample:
        copy_sample(whole, sample, tasks=6, runs_of_each=50)
        compare_on_sample(sample)
    compare_on_notes(options.data)


def compare_on_sample(sample):
    for name, load in (("Traits", load_traits), ("Embeddings", load_embeddings)):
        start = _processor_seconds()
        load(sample._db, EVERYTHING)
        print(f"{name}: {(_processor_seconds() - start) / sample.count() * 1000:.1f} CPU ms a run")
    compare(sample, [(*TUNED_ON, *HELD_OUT)], embeddings=True)


def compare_on_notes(data):
    """Group what two datasets' authors wrote, and compare with classes that they also gave."""
    from sklearn.metrics import adjusted_mutual_info_score

    from atlabel.discovery.groups.clustering import partition
    from atlabel.discovery.groups.exploration import GroupMember
    from atlabel.discovery.groups.texts import TextCollection

    hintbench = json.loads((data / "hintbench" / "hintbench_val.json").read_bytes())
    risks = [risk for run in hintbench for risk in run.get("injected_risks") or ()]
    rjudge = json.loads((data / "rjudge" / "rjudge.json").read_bytes())
    common = dict(Counter(run["scenario"] for run in rjudge if run["scenario"]).most_common(5))
    studies = {
        "HINTBench, kind of risk": [(risk["error_state"], risk["risk_name"]) for risk in risks],
        "R-Judge, application": [
            (run["risk_description"], run["scenario"])
            for run in rjudge
            if run["scenario"] in common
        ],
        "R-Judge, verdict": [(run["risk_description"], run["label"]) for run in rjudge],
    }
    print("\n| Notes | Number | Classes | Words | Embeddings |")
    for name, notes in studies.items():
        texts, classes = zip(*(note for note in notes if note[0].strip()), strict=True)
        members = [GroupMember(id="", text=text) for text in texts]
        scores = []
        for use_embeddings in (False, True):
            vectors = TextCollection("notes", members, embeddings=use_embeddings).vectors
            groupings = (partition(vectors, len(set(classes)), seed).groups for seed in range(10))
            scores.append(np.mean([adjusted_mutual_info_score(classes, g) for g in groupings]))
        print(
            f"| {name} | {len(texts)} | {len(set(classes))} | {scores[0]:.2f} | {scores[1]:.2f} |"
        )


def speed(options):
    """Time `explore` and `similar:` on short synthetic trajectories, from cold and again."""
    for size in options.sizes:
        if size <= _MOST_GROUPED:
            write_trajectories(Path("log.jsonl"), size)
            with Project(f"{size}.db") as project:
                project.import_paths("log.jsonl", workers=2)
            time_commands(Path(f"{size}.db"))


def time_commands(path):
    with Project(path) as project:
        size = project.count()
        search = ["list", f"similar:{next(project.summaries(limit=1)).id}"]
    cache = Path(f"{path}.features")
    cache.unlink(missing_ok=True)
    for name, words in (
        ("explore, cold", ["explore"]),
        ("again", ["explore"]),
        ("similar:", search),
    ):
        # This process only samples the memory, so its own time is left out.
        start = _processor_seconds() - time.process_time()
        wall, megabytes = process([*ATLABEL, "--project", path, *words])
        used = _processor_seconds() - time.process_time() - start
        print(f"{size:,}, {name}: {wall:.1f} s, {used:.1f} CPU s, {megabytes:,.0f} MB", flush=True)
    print(
        f"The features take {cache.stat().st_size / path.stat().st_size:.0%} of the project's size."
    )


def _processor_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
