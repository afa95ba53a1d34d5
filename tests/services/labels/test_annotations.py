"""Saving one label, and listing the labels."""

import pytest

from atlabel import InvalidRequestError
from atlabel.services.labels.annotations import (
    LabelListRequest,
    LabelRequest,
    add_label,
    list_labels,
)


def test_listing_the_labels_of_a_misspelt_name_warns(rated, caplog):
    assert len(list(rated.labels(annotator="ben"))) == 6
    assert caplog.text == ""
    assert list(rated.labels(annotator="benn")) == []
    assert "Did you mean ben?" in caplog.text


def test_a_mark_in_text_takes_its_kind_from_the_role_of_its_step(project, ids):
    request = LabelRequest(trajectory=ids[0], verdict="unsafe", marks=["0", "1", "0-1:comment"])

    marks = add_label(project.context, request).marks

    assert [(mark.kind, list(mark.steps)) for mark in marks] == [
        ("risk_enters", [0]),
        ("unsafe_act", [1]),
        ("comment", [0, 1]),
    ]


def test_further_fields_of_a_label_are_checked_in_the_same_words(project, ids):
    with pytest.raises(InvalidRequestError, match="`confidence` must be one of low, medium, high"):
        project.add_label(ids[0], "safe", confidence="hi")
    with pytest.raises(InvalidRequestError, match=r"`notes` is not a known .* Did you mean note"):
        project.add_label(ids[0], "safe", notes="Fine.")
    assert list(project.labels()) == []


def test_a_rater_who_is_named_twice_is_listed_once(rated):
    labels = list_labels(rated.context, LabelListRequest(raters="ben,Ben"))

    assert len(list(labels)) == 6
