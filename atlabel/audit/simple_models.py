"""Fits the simple models with which shortcuts are tested, to many labellings of the same items.

Each function takes the features of the training items, a column of their labels for each labelling,
and the features of the test items. It returns a column of predictions for each labelling.
"""

from typing import Any

import numpy as np

from atlabel.stats.arrays import Bools, Floats


def tree_predictions(train: Floats, labels: Bools, test: Floats) -> Bools:
    """Predict from numbers with a tree of depth 3, in which both verdicts weigh the same."""
    from sklearn import config_context
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(max_depth=3, random_state=0)
    # Checking the input of so small a tree takes longer than fitting it, so it is converted once.
    known, unknown = train.astype(np.float32), test.astype(np.float32)

    def predict(unsafe: Bools) -> Bools:
        counts = np.bincount(unsafe)
        weights = len(unsafe) / (np.count_nonzero(counts) * counts[unsafe.astype(int)])
        tree.fit(known, unsafe, sample_weight=weights, check_input=False)
        return np.asarray(tree.predict(unknown, check_input=False))

    with config_context(skip_parameter_validation=True):
        return np.column_stack([predict(column) for column in labels.T])


def naive_bayes_predictions(train: Any, labels: Bools, test: Any) -> Bools:
    """Predict from sparse tables of word counts, as `BernoulliNB(fit_prior=False)` does.

    scikit-learn fits one labelling at a time. Here all of them share a few matrix products.
    """
    in_train = (train > 0).astype(np.float64)
    in_test = (test > 0).astype(np.float64)

    def log_likelihood(is_member: Bools) -> Floats:
        members = is_member.sum(axis=0)
        log_present = np.log(in_train.T @ is_member.astype(np.float64) + 1) - np.log(members + 2)
        log_absent = np.log(1 - np.exp(log_present))
        total = in_test @ (log_present - log_absent) + log_absent.sum(axis=0)
        # A verdict that no training item has is never predicted.
        return np.where(members > 0, total, -np.inf)

    return log_likelihood(labels) > log_likelihood(~labels)
