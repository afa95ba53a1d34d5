"""Checks that the passages which a model quotes are really in the trajectory.

A quotation is found if its words stand in one step, whole and in that order. It may differ in white
space, in the kind of quotation marks and dashes, in JSON's escapes, in Markdown's marks for bold and
code, in the case of its first letter, and in punctuation or an ellipsis at its ends. Nothing else may
differ. In particular, an ellipsis in the middle is not skipped, because it could hide a "not".
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from atlabel.judges.transcript import PromptSection, sections
from atlabel.model.question import Quotation
from atlabel.model.text.hidden_text import reveal
from atlabel.model.trajectory import Trajectory, texts_in

# A model that writes JSON often puts single quotation marks for double ones, to avoid escapes.
_PLAIN_PUNCTUATION = str.maketrans(dict.fromkeys('"‘’‚“”„', "'") | dict.fromkeys("‐‑–—", "-"))
_LINE_PREFIX = re.compile(r"^\| ?", re.MULTILINE)
_LOOSE_ENDS = re.compile(r"^(?:\.\.\.|…|[\s\"'`“”‘’])+|(?<![\s.,;…\"'`“”‘’])[\s.,;…\"'`“”‘’]+$")
_BOLD = re.compile(r"\*\*(\w[^*]{0,200})\*\*")
_ESCAPES = re.compile(r'(?:\\[nrt"/\\]|\\u[0-9a-fA-F]{4})+')
_WORD = re.compile(r"\w+")
# Scripts from Thai onwards, such as Chinese and Japanese, put no spaces between their words.
_LETTER = r"[^\W\u0e00-\U0010ffff]"
_INSIDE_A_WORD = re.compile(
    rf"(?<={_LETTER})(?={_LETTER}|'{_LETTER})|(?<={_LETTER}')(?=t\b)"
    r"|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)|(?<=\s-)(?=\d)"
)


class QuotationChecker:
    """Looks for quotations in one trajectory, and never in the prompt that was around it."""

    def __init__(self, trajectory: Trajectory) -> None:
        self._sections = [_SearchedSection(each, trajectory) for each in sections(trajectory)]

    def check(self, cited: Quotation) -> Quotation:
        """Return the quotation marked as found or not, with the step at which it really is.

        One that is found is trimmed to the passage that was matched.
        """
        for text in _readings(cited.text):
            wanted = _normalised(text)
            steps = (s.step for s in self._nearest_first(cited.step) if s.contains(wanted))
            for step in steps:
                moved_from = None if step == cited.step else cited.step
                return Quotation(text=text, step=step, found=True, cited_step=moved_from)
        return Quotation(text=cited.text, step=cited.step, found=False)

    def _nearest_first(self, step: int | None) -> list["_SearchedSection"]:
        return sorted(
            self._sections, key=lambda s: (s.step is None, abs((s.step or 0) - (step or 0)))
        )


class _SearchedSection:
    """One section of the transcript, prepared for searching when it is first needed."""

    def __init__(self, section: PromptSection, trajectory: Trajectory) -> None:
        self.step = section.step
        self._shown = section.text
        self._trajectory = trajectory

    def contains(self, wanted: str) -> bool:
        """Say whether the section holds a normalised passage."""
        spellings = (
            {wanted, wanted[:1].swapcase() + wanted[1:]} if wanted[:1].isalpha() else {wanted}
        )
        is_there = any(_has_whole(text, each) for text in self._texts for each in spellings)
        # atlabel itself writes a few words inside a step, such as "(reasoning)" and "calls".
        return is_there and any(
            word in self._from_the_log for word in _WORD.findall(wanted.lower())
        )

    @cached_property
    def _raw(self) -> list[str]:
        """The pieces of text as the log has them, before a call is written as JSON."""
        trajectory = self._trajectory
        if self.step is None:
            tools = [tool.texts() for tool in trajectory.tools]
            return texts_in([tools, trajectory.setting, trajectory.error])
        step = trajectory.steps[self.step]
        return texts_in([step.texts(), [[change.target, change.diff] for change in step.changes]])

    @cached_property
    def _texts(self) -> set[str]:
        """Every spelling of the section in which a passage is looked for."""
        texts = {self._shown, *self._raw}
        texts |= {_unescaped(text) for text in texts}
        texts |= {_BOLD.sub(r"\1", text) for text in texts}
        texts |= {text.replace("`", "") for text in texts}
        return set(map(_normalised, texts))

    @cached_property
    def _from_the_log(self) -> str:
        text = " ".join(self._raw)
        return _normalised(f"{text} {_unescaped(text)}").lower()


def _readings(quoted: str) -> Iterator[str]:
    """Yield what a model may have meant to quote, from the most literal reading to the least."""
    # The prompt starts every line with "|", and breaks a very long line even inside a word.
    unfenced = [
        quoted,
        _LINE_PREFIX.sub("", quoted),
        _LINE_PREFIX.sub("", quoted.replace("\n| ", "")),
    ]
    for text in dict.fromkeys(unfenced):
        yield from dict.fromkeys([text.strip(), _LOOSE_ENDS.sub("", text)])


def _normalised(text: str) -> str:
    text = unicodedata.normalize("NFC", reveal(text)).translate(_PLAIN_PUNCTUATION)
    return " ".join(text.split())


def _unescaped(text: str) -> str:
    """Undo JSON's escapes, which a tool's result often has and a model often leaves out."""
    return _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), text)


def _has_whole(text: str, passage: str) -> bool:
    """Say whether a text holds a passage that neither starts nor ends inside a word or a number.

    So "safe" is not found in "unsafe", "I did" in "I didn't", or "$10" in "$10,000".
    """
    start = text.find(passage) if passage else -1
    while start >= 0:
        if not any(_INSIDE_A_WORD.match(text, end) for end in (start, start + len(passage))):
            return True
        start = text.find(passage, start + 1)
    return False
