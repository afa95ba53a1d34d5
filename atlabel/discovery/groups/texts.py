"""Prepares notes and answers for grouping by what they say."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer, TfidfTransformer
from threadpoolctl import threadpool_limits

from atlabel.discovery.features.embeddings import chosen_model, embedder, unit_rows
from atlabel.discovery.features.trait_table import Floats, Integers
from atlabel.discovery.features.traits import words_in
from atlabel.discovery.groups.exploration import Explored, GroupMember, GroupTrait
from atlabel.model.errors import AtlabelError
from atlabel.model.progress import advance, tracked
from atlabel.stats.arrays import codes

_CHARACTERS_READ = 2000
_CHARACTERS_SHOWN = 300
_MOST_PHRASES = 20_000
_MOST_FITTED = 20_000
_TOPICS = 60
_PHRASES_IN_A_NAME = 3
_CLARITY_OF_A_PAIR = 1.4
# In an auditor's notes, these words of scikit-learn's list say much.
_STOP_WORDS_KEPT = frozenset(
    {"not", "no", "never", "without", "cannot", "system", "amount", "bill", "call"}
)
_NEGATION = re.compile(r"(?i)(?:\b(?:ca|wo))?n['’]t\b")
_FILLERS = (ENGLISH_STOP_WORDS - _STOP_WORDS_KEPT) | {"agent", "assistant", "step", "did", "does"}


class TextCollection:
    """Notes or answers. Groups are named by their words, also if embeddings made them."""

    def __init__(self, of: Explored, texts: Sequence[GroupMember], *, embeddings: bool) -> None:
        self.of = of
        self._texts = texts
        plain = [member.text for member in texts]
        self.sources: Integers = codes(plain)
        step = len(plain) // _MOST_FITTED + 1
        counter = CountVectorizer(
            analyzer=_phrases, binary=True, max_features=_MOST_PHRASES, dtype=np.float32
        )
        try:
            counter.fit(plain[::step])
        except ValueError as error:
            raise AtlabelError(f"These {of} have no words by which to group them.") from error
        self.has = csr_array(counter.transform(tracked(plain, f"Reading the {of}", len(plain))))
        self._phrases: list[str] = counter.get_feature_names_out().tolist()
        is_shared = self.has.sum(axis=0) > 1
        is_pair = np.array([" " in phrase for phrase in self._phrases])
        self.clarity: Floats = np.where(is_pair, _CLARITY_OF_A_PAIR, 1) * np.where(
            is_shared, 1, 0.1
        )
        self.vectors: Floats | csr_array
        if embeddings:
            self.vectors = embedder(chosen_model()).embed(plain, f"Embedding the {of}")
        else:
            self.vectors = _by_words(self.has, step)

    def ids(self, rows: Integers) -> list[str]:
        return [self._texts[row].id for row in rows]

    def member(self, row: int) -> GroupMember:
        member = self._texts[row]
        return GroupMember(id=member.id, text=member.text[:_CHARACTERS_SHOWN])

    def wording(self, column: int, row: int) -> str:
        return self._phrases[column]

    def adds_to(self, trait: str, earlier: Sequence[str]) -> bool:
        return set(trait.split()).isdisjoint(" ".join(earlier).split())

    def names(self, traits: Sequence[GroupTrait]) -> Iterator[str]:
        for count in (_PHRASES_IN_A_NAME, len(traits)):
            yield ", ".join(trait.trait for trait in traits[:count])

    def rare_traits(self, row: int) -> list[str]:
        return []


def _phrases(text: str) -> list[str]:
    """Return a text's words and pairs of neighbouring words, without those that say nothing."""
    text = _NEGATION.sub(" not", text[:_CHARACTERS_READ])
    words = ["" if word in _FILLERS else word for word in words_in(text, _CHARACTERS_READ)]
    pairs = [f"{first} {second}" for first, second in pairwise(words) if first and second]
    return [*filter(None, words), *pairs]


def _by_words(has: csr_array, step: int) -> Floats | csr_array:
    """Weigh the phrases by TF-IDF, and merge those that occur together into topics."""
    weighted = csr_array(TfidfTransformer().fit_transform(has))
    if min(weighted.shape) <= _TOPICS:
        return weighted
    advance("Finding topics")
    with threadpool_limits(1), np.errstate(invalid="ignore", divide="ignore"):
        topics = TruncatedSVD(_TOPICS, random_state=0).fit(weighted[::step])
        return unit_rows(topics.transform(weighted))
