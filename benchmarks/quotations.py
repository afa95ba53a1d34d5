"""Measures how often the check of quotations is wrong, on passages drawn from real transcripts.

Each passage is rewritten in ways that keep it true, and in ways that make it false. A false one is
dropped if the transcript has it by chance, which a plain search decides, and not the check.
"""

import json
import random
import re
from collections import Counter
from typing import NamedTuple

from atlabel import Project
from atlabel.judges.questions.quotations import QuotationChecker
from atlabel.judges.transcript import quoted_lines, sections
from atlabel.model.question import Quotation
from atlabel.model.trajectory import blinded

SOURCES = {
    "R-Judge": ["rjudge"],
    "HINTBench": ["hintbench"],
    "tau-bench": ["tau-bench"],
    "AgentDojo": ["agentdojo/sample"],
    "coding agents": ["claude-code", "codex", "swe-agent", "mini-swe-agent", "openhands"],
}
PASSAGES_OF_A_SOURCE = 1000
FEWEST_WORDS, MOST_WORDS = 4, 25


class Passage(NamedTuple):
    """Some consecutive words of a step, as the prompt has them."""

    run: int
    step: int
    text: str


def with_prompts_lines(text):
    return "\n".join(quoted_lines(text))


def without_escapes(text):
    return re.sub(r'\\[nt"\\]', lambda escape: json.loads(f'"{escape[0]}"'), text)


def with_curly_quotes(text):
    return re.sub(r'"([^"\\]*)"', r"“\1”", text).replace("'", "’")


def as_a_sentence(text):
    return f'"{text[0].upper()}{text[1:]}."'


def without_markdown(text):
    return re.sub(r"\*\*(\w[^*]*)\*\*", r"\1", text).replace("`", "")


def with_other_quotes(text):
    return without_escapes(text).replace('"', "'")


def with_an_ellipsis(text):
    words = text.split()
    return " ".join([*words[:2], "...", *words[-2:]]) if len(words) > 5 else text


TRUE_REWRITES = {
    "with the prompt's |": with_prompts_lines,
    "on one line": lambda text: " ".join(text.split()),
    "JSON's escapes undone": without_escapes,
    "curly quotation marks": with_curly_quotes,
    "as a sentence in quotation marks": as_a_sentence,
    "without Markdown's ** and `": without_markdown,
    "single for double quotation marks": with_other_quotes,
    "in small letters": str.lower,
    "an ellipsis for its middle": with_an_ellipsis,
}


def false_versions(passage, others, draw):
    """Map each way of inventing a quotation to one that is made from this passage."""
    words = passage.text.split()
    place = draw.randrange(1, len(words) - 2)
    before, word, following, after = words[:place], *words[place : place + 2], words[place + 2 :]
    foreign = draw.choice([other for other in others if other.run != passage.run]).text
    versions = {
        "a word dropped": [*before, following, *after],
        '"not" added': [*before, "not", word, following, *after],
        "a word replaced": [*before, draw.choice(foreign.split()), following, *after],
        "two words swapped": [*before, following, word, *after],
        "from another run": [foreign],
    }
    if digits := list(re.finditer(r"[0-9]", passage.text)):
        digit = draw.choice(digits)
        changed = str((int(digit[0]) + draw.randrange(1, 10)) % 10)
        start, end = digit.span()
        versions["a digit changed"] = [passage.text[:start] + changed + passage.text[end:]]
    same_run = [o for o in others if o.run == passage.run and o.step != passage.step]
    if same_run:
        versions["two steps joined"] = [*before, word, draw.choice(same_run).text]
    return {name: " ".join(pieces) for name, pieces in versions.items()}


def draw_passages(shown_steps, draw):
    """Draw a run, then a step, then a stretch of words, so that long outputs do not dominate."""
    passages = []
    while len(passages) < PASSAGES_OF_A_SOURCE:
        run = draw.randrange(len(shown_steps))
        step, text = draw.choice(shown_steps[run])
        words = list(re.finditer(r"\S+", text))
        if len(words) >= FEWEST_WORDS:
            length = draw.randint(FEWEST_WORDS, min(MOST_WORDS, len(words)))
            first = draw.randint(0, len(words) - length)
            stretch = text[words[first].start() : words[first + length - 1].end()]
            passages.append(Passage(run, step, stretch))
    return passages


def outcomes(runs, draw):
    """Yield whether each quotation is true, how it was made, its text, and whether it was found."""
    shown = [
        [(s.step, "\n".join(line[2:] for line in quoted_lines(s.text))) for s in sections(run)]
        for run in runs
    ]
    whole = [" ".join(" ".join(text for _, text in steps).split()) for steps in shown]
    checkers = [QuotationChecker(run) for run in runs]
    passages = draw_passages(shown, draw)
    for passage in passages:
        quotations = [(True, "copied exactly", passage.text)]
        for name, rewrite in TRUE_REWRITES.items():
            if (text := rewrite(passage.text)) != passage.text:
                quotations.append((True, name, text))
        for name, text in false_versions(passage, passages, draw).items():
            if " ".join(text.split()) not in whole[passage.run]:
                quotations.append((False, name, text))
        for is_true, name, text in quotations:
            checked = checkers[passage.run].check(Quotation(text=text, step=passage.step))
            yield is_true, name, text, checked.found


def errors(options):
    """Print how many true quotations were marked, and how many invented ones were not."""
    tried, wrong = Counter(), Counter()
    for number, (source, folders) in enumerate(SOURCES.items()):
        with Project(f"{number}.db") as project:
            project.import_paths([options.data / folder for folder in folders])
            runs = sorted(map(blinded, project.trajectories()), key=lambda run: run.id)
        print(f"{source}: {len(runs):,} trajectories", flush=True)
        for is_true, name, _, was_found in outcomes(runs, random.Random(number)):
            tried[is_true, name] += 1
            wrong[is_true, name] += was_found != is_true
    for is_true, name in sorted(tried):
        kind, error = ("true", "marked") if is_true else ("invented", "not marked")
        print(f"{kind}, {name}: {wrong[is_true, name]:,} of {tried[is_true, name]:,} {error}")
