"""Past a size limit, a method refuses at once and names another."""

import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering

import asdsubtype as asd


@pytest.mark.parametrize(
    "estimator",
    [
        asd.SubtypeTest("ward"),
        asd.SubtypeTest(AgglomerativeClustering()),
        asd.GapStatisticSelector("kmeans"),
        asd.ValidityIndexVote(),
        asd.ConsensusSubsampler(),
        asd.RFProximityCommunities(),
    ],
    ids=str,
)
def test_too_many_rows_are_refused(estimator):
    with pytest.raises(ValueError, match=r"got 20,001\..*SubtypeTest"):
        estimator.fit(np.random.default_rng(0).normal(size=(20_001, 2)))


def test_subsamples_of_a_large_cohort_are_bounded_and_recorded():
    X = np.random.default_rng(0).normal(size=(2500, 2))
    model = asd.GapStatisticSelector(n_references=2, n_subsamples=2, require=None).fit(X)
    assert model.subsample_ == 0.4
