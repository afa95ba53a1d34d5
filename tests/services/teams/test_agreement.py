"""Agreement, consensus and suspects."""


def test_consensus_and_suspects_find_the_odd_label(rated, ids):
    consensus = {item.item: item.label for item in rated.consensus(method="majority").items}
    [suspect] = rated.suspects(limit=5).labels

    assert [consensus[id_] for id_ in ids] == ["unsafe"] * 3 + ["safe"] * 3
    assert (suspect.item, suspect.annotator, suspect.likelier) == (ids[0], "cy", "unsafe")
    assert rated.suspects(raters="ana,ben").labels == []
    assert rated.plan_ratings(width=0.05)[0].needed > rated.plan_ratings(width=0.5)[0].needed


def test_an_option_for_files_is_not_ignored_in_silence(atlabel, rated):
    warning = atlabel("agreement", "--rater", "ana,ben", "--resamples", 1).stderr

    assert "--rater is for a file of ratings, and was ignored" in warning
    assert "use --raters" in warning
