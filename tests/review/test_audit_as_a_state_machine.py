"""Label, undo, merge, adjudicate and change the taxonomy in any order, against a model of lists."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from atlabel import AtlabelError, Project
from atlabel.services import labelling
from atlabel.store import integrity
from tests.lab import taxonomy_file, unpack_released_team

pytestmark = pytest.mark.slow

items = st.sampled_from([0, 1])
people = st.sampled_from(["ana", "ben"])
# Each version of the taxonomy renames all that it can: "a" is the leaf a3 of harm3 under bad3.
meanings = st.sampled_from(["ok", "a", "b"])


def spelt(meaning, version):
    if meaning == "ok":
        return "ok", {}
    return f"bad{version}", {f"harm{version}": f"{meaning}{version}"}


def renames(old, new):
    return {f"{name}{old}": [f"{name}{new}"] for name in ("bad", "harm", "a", "b")}


def version_file(version):
    dimension = {f"harm{version}": [f"a{version}", f"b{version}"]}
    return taxonomy_file(version, bad=f"bad{version}", **dimension)


class Audit(RuleBasedStateMachine):
    """Ana and Ben label in bundles that format 1 wrote, and Cy's comes back still in that format.

    The lead merges them, decides, changes the taxonomy, and sends out new bundles.
    """

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir="."))
        unpack_released_team(self.folder)
        self.files = {name: self.open(name, name) for name in ("ana", "ben", "lead")}
        self.lead = self.files["lead"]
        self.ids = [self.lead.trajectory(name).id for name in ("one", "two")]
        self.versions = dict.fromkeys(self.files, 1)
        self.said = {"ana": [], "ben": []}
        self.undoable = {"ana": 0, "ben": 0}
        self.merged = {"ana": {}, "ben": {}, "cy": {}}
        self.unmerged = {"ana": set(), "ben": set()}
        self.decided, self.reopened, self.events = set(), set(), set()
        self.bundles = 0

    def open(self, file, who):
        return Project(self.folder / f"{file}.db", annotator=who)

    def teardown(self):
        for project in self.files.values():
            project.close()
        shutil.rmtree(self.folder)

    def votes(self, item):
        return {who: said[item] for who, said in self.merged.items() if item in said}

    def take_in(self, path):
        """Merge a file, and map what a switch of taxonomy has left without a meaning."""
        report = self.lead.merge([path])
        if report.unmapped:
            old = next(iter(report.unmapped)).split(".")[1].lstrip("abd")
            version = self.versions["lead"]
            self.lead.update_taxonomy(version_file(version), renames(old, version))

    def reopen(self, changed):
        changed &= self.decided
        self.decided -= changed
        self.reopened |= changed

    @rule(who=people, item=items, meaning=meanings)
    def label(self, who, item, meaning):
        self.files[who].add_label(self.ids[item], *spelt(meaning, self.versions[who]))
        self.said[who].append((item, meaning))
        self.undoable[who] += 1
        self.unmerged[who].add(item)

    @rule(who=people)
    def undo(self, who):
        if self.undoable[who]:
            undone = labelling.open_session(self.files[who].context).undo()
            item, meaning = self.said[who].pop()
            assert (undone.verdict, undone.labels) == spelt(meaning, self.versions[who])
            self.undoable[who] -= 1
            self.unmerged[who].add(item)

    @rule(who=people, sends_new_bundle=st.booleans())
    def merge(self, who, sends_new_bundle):
        self.take_in(self.files[who].path)
        self.merged[who] = dict(self.said[who])
        self.reopen(self.unmerged[who] & set(self.merged[who]))
        self.unmerged[who] = set()
        if sends_new_bundle and self.versions[who] != self.versions["lead"]:
            self.bundles += 1
            self.lead.bundle(self.folder / f"{self.bundles}.db", who)
            self.files[who].close()
            self.files[who] = self.open(self.bundles, who)
            self.versions[who] = self.versions["lead"]
            self.undoable[who] = 0

    @precondition(lambda self: not self.merged["cy"])
    @rule()
    def merge_a_bundle_of_format_1(self):
        self.take_in(self.folder / "cy.db")
        self.merged["cy"] = {1: "a"}
        self.reopen({1})

    @rule()
    def update_taxonomy(self):
        old = self.versions["lead"]
        moved = self.lead.update_taxonomy(version_file(old + 1), renames(old, old + 1))
        assert moved.dropped == {}
        self.versions["lead"] += 1

    @rule()
    def switch_taxonomy(self):
        """This is `--taxonomy FILE`, which is refused once a label would lose its meaning."""
        with suppress(AtlabelError):
            Project(self.lead.path, taxonomy=version_file(self.versions["lead"] + 1)).close()
            self.versions["lead"] += 1

    @precondition(lambda self: any(self.merged.values()))
    @rule(item=items, meaning=meanings)
    def decide(self, item, meaning):
        if self.votes(item):
            decision = spelt(meaning, self.versions["lead"])
            self.lead.decide(self.ids[item], *decision, reason="As the codebook has it.")
            self.decided.add(item)
            self.reopened.discard(item)

    @invariant()
    def each_file_holds_what_was_last_said_in_its_own_version(self):
        expectations = [(who, who, dict(said)) for who, said in self.said.items()]
        expectations += [("lead", who, said) for who, said in self.merged.items()]
        for file, who, said in expectations:
            labels = self.files[file].labels(annotator=who)
            assert {label.trajectory: (label.verdict, label.labels) for label in labels} == {
                self.ids[item]: spelt(meaning, self.versions[file])
                for item, meaning in said.items()
            }

    @invariant()
    def no_merge_changes_the_taxonomy(self):
        assert self.lead.taxonomy.ref == f"lab@{self.versions['lead']}"

    @invariant()
    def disputes_wait_until_they_are_decided(self):
        waiting = {self.ids.index(id_) for id_ in self.lead.disputes()}
        split = {item for item in (0, 1) if len(set(self.votes(item).values())) > 1}
        # One that was reopened settles again if the changed rating is taken back.
        assert split - self.decided <= waiting <= (split - self.decided) | self.reopened

    @invariant()
    def running_counts_equal_a_recount(self):
        for project in self.files.values():
            assert integrity.faults(project.context.db.connection) == []

    @invariant()
    def no_event_is_ever_lost(self):
        events = {event.id for id_ in self.ids for event in self.lead.history(id_)}
        assert self.events <= events
        self.events = events


TestAudit = Audit.TestCase
# Shrinking a failure would take many minutes, since each step writes to real files.
TestAudit.settings = settings(max_examples=12, stateful_step_count=40, phases=[Phase.generate])
