"""The models that are fitted to many labellings at once predict what scikit-learn's do for each."""

import numpy as np
import pytest
from scipy.sparse import csr_matrix
from sklearn.naive_bayes import BernoulliNB
from sklearn.tree import DecisionTreeClassifier

from atlabel.audit.simple_models import naive_bayes_predictions, tree_predictions

TREE = DecisionTreeClassifier(max_depth=3, class_weight="balanced", random_state=0)


@pytest.mark.parametrize(
    ("predict", "model", "as_table"),
    [
        (naive_bayes_predictions, BernoulliNB(fit_prior=False), csr_matrix),
        (tree_predictions, TREE, lambda counts: counts.sum(axis=1, keepdims=True) * 1.0),
    ],
)
def test_each_labelling_is_predicted_as_if_it_were_fitted_alone(predict, model, as_table):
    random = np.random.default_rng(0)
    table = as_table(random.poisson(0.4, (300, 12)))
    # The first and the last labelling have one verdict only.
    labels = random.random((200, 6)) < [0, 0.1, 0.3, 0.5, 0.9, 1]

    predicted = predict(table[:200], labels, table[200:])

    wanted = [model.fit(table[:200], column).predict(table[200:]).tolist() for column in labels.T]
    assert predicted.T.tolist() == wanted
    assert 0 < predicted[:, 3].sum() < 100
