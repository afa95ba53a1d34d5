from pathlib import Path

import pytest


def test_an_exported_ratings_file_agrees_as_the_project_does(atlabel, demo):
    atlabel("export", "-o", "ratings.csv", "--format", "ratings")
    own, filed = (
        atlabel("agreement", *file, "--json")["dimensions"] for file in ([], ["ratings.csv"])
    )

    assert [d["krippendorff_alpha"]["value"] for d in own.values()] == pytest.approx(
        [filed[n]["krippendorff_alpha"]["value"] for n in own]
    )
    assert (
        atlabel("agreement", "plan", "--width", "0.1", "--json")["dimensions"]["verdict"]["more"]
        > 50
    )
    assert len(atlabel("agreement", "consensus", "--json")) == demo.count()
    assert atlabel("agreement", "suspects", "--json")[0]["probability"] > 0.9
    assert len(atlabel("agreement", "--by", "domain", "--json")["by"]) == 6


@pytest.mark.parametrize("one", ["1.0", "1E+00", "１"])
def test_a_number_is_one_rating_however_it_is_written(atlabel, one):
    def measured(first):
        Path("r.csv").write_text(
            f"item,rater,score\na,x,{first}\na,y,1\nb,x,2\nb,y,3\nc,x,3\nc,y,3"
        )
        found = atlabel("agreement", "r.csv", "--json")["dimensions"]["score"]
        return [
            found[name]["value"] for name in ("percent_agreement", "krippendorff_alpha_ordinal")
        ]

    assert measured(one) == measured("1")
