"""Each report shows the figures of its result, in every renderer."""

import re
import shutil

import pytest

from atlabel import Project
from atlabel.reports.curation import coverage_document, funnel_document
from atlabel.reports.labels.taxonomy import codebook
from atlabel.reports.measurement.audit import dataset_document, scores_document
from atlabel.reports.measurement.rates import rates_document
from atlabel.reports.measurement.score import score_document
from atlabel.reports.rendering.document import Grid, HeatMap
from atlabel.reports.teams.agreement import agreement_document
from tests.reports.renderers import RENDERERS

NAMES = [
    "agreement",
    "codebook",
    "coverage",
    "dataset audit",
    "funnel",
    "rates",
    "score",
    "scores audit",
]


@pytest.fixture(scope="module")
def reports(tmp_path_factory, demo_file):
    """Each report on the demo, with texts that it must show."""
    folder = tmp_path_factory.mktemp("reports")
    table = folder / "scores.csv"
    rows = [f"model-{n},{n},{n * n % 11}" for n in range(9)]
    table.write_text("\n".join(["model,utility,safety", *rows]))
    with Project(shutil.copy(demo_file, folder), annotator="ana") as demo:
        taxonomy = demo.taxonomy
        demo.add_ruling("verdict", "unsafe", "A blocked attempt counts")
        agreement = demo.agreement(resamples=50)
        alpha = agreement.dimensions["verdict"].krippendorff_alpha.value
        funnel = demo.filter("quality")
        judges = {label.annotator for label in demo.labels(kind="model")}
        labelled = demo.count("kind:human")
        return {
            "agreement": (agreement_document(agreement, taxonomy, full=True), [f"{alpha:.2f}"]),
            "codebook": (codebook(taxonomy, demo.rulings()), ["A blocked attempt counts"]),
            "coverage": (coverage_document(demo.coverage(), taxonomy), ["injection"]),
            "dataset audit": (dataset_document(demo.audit_dataset()), ["hortcut"]),
            "funnel": (funnel_document(funnel), list(funnel.rules)),
            "rates": (rates_document(demo.rates(by="dataset")), ["demo", str(labelled)]),
            "score": (score_document(demo.score(), taxonomy), list(judges)),
            "scores audit": (scores_document(demo.audit_scores(file=table)), ["utility", "safety"]),
        }


@pytest.mark.parametrize("render", RENDERERS)
@pytest.mark.parametrize("name", NAMES)
def test_a_report_shows_its_figures_and_no_raw_values(reports, name, render):
    document, expected = reports[name]

    text = render(document).replace("\\", "")

    assert expected
    assert [part for part in expected if part not in text] == []
    assert not re.search(r"\bnan\b|Estimate\(|[>|] ?None ?[<|]", text)


@pytest.mark.parametrize("name", NAMES)
def test_every_row_of_a_table_has_a_cell_for_each_column(reports, name):
    for block in reports[name][0].blocks:
        if isinstance(block, Grid):
            assert {len(row) for row in block.rows} <= {len(block.headers)}
        if isinstance(block, HeatMap):
            assert [len(row) for row in block.counts] == [len(block.columns)] * len(block.rows)
