import numpy as np
from sklearn.cluster import KMeans

from asdsubtype import BaseSubtyper, check_subtyper


class Careless(BaseSubtyper):
    def propose_partitions(self, X, context):
        self.max_clusters += 1
        return [np.random.default_rng().integers(3, size=len(X))]


def test_a_careless_method_is_told_what_fails():
    checks = check_subtyper(Careless(require=None), n_runs=1)
    assert {
        "leaves its input and parameters alone",
        "finds three clear groups",
        "repeats its result for a seed",
        "false subtypes are rare",
    } <= set(checks.index[~checks["passed"]])
    assert "(100.0%)" in checks.loc["false subtypes are rare", "detail"]


def test_a_plain_clusterer_is_told_what_it_lacks():
    passed, detail = check_subtyper(KMeans(3)).loc["has the shared attributes"]
    assert not passed
    assert "n_clusters_" in detail
