import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.frozen import FrozenEstimator
from sklearn.manifold import spectral_embedding
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.pipeline import make_pipeline

from asdsubtype import NormativeDeviation, SpectralSubtypes
from asdsubtype.datasets import make_cortical_maps
from asdsubtype.normative.subtypes._embedding import embed

pytestmark = pytest.mark.filterwarnings("ignore:In .* rows .* lies outside")


def patients(seed=0, passthrough=False, **settings):
    X, group, truth = make_cortical_maps(**settings, random_state=seed)
    norm = NormativeDeviation(["age", "sex"], site="site", passthrough=passthrough)
    return norm.fit(X[group == "control"]), X[group == "autism"], truth


@pytest.fixture(scope="module")
def five():
    norm, X, truth = patients(n_subtypes=5)
    z = norm.transform(X)
    return SpectralSubtypes(random_state=0).fit(z), z, truth


def test_embedding_is_scikit_learns():
    X = np.random.default_rng(0).normal(size=(50, 8)) * np.arange(1, 9)
    affinity = (1 + cosine_similarity(X)) / 2
    vectors = np.linalg.eig(affinity / affinity.sum(axis=1, keepdims=True))
    expected = vectors.eigenvectors[:, np.argsort(-vectors.eigenvalues.real)[1:4]].real
    for other, tolerance in (
        (expected, 1e-9),
        (spectral_embedding(affinity, n_components=3), 0.01),
    ):
        correlations = np.corrcoef(embed(X, 3).T, other.T).diagonal(3)
        assert_allclose(np.abs(correlations), 1, atol=tolerance)


def test_five_planted_subtypes_are_found_and_described(five):
    model, z, truth = five
    assert model.n_clusters_ == 5
    assert adjusted_rand_score(truth, model.labels_) > 0.9
    assert_allclose(model.centers_, z.groupby(model.labels_).mean())
    assert model.predict(z[:1]) == model.labels_[0]
    assert model.stability(5).at[5, "mean"] > 0.9
    coefficients = model.structure_coefficients(z)
    assert coefficients.corrwith(model.centers_ - z.mean(), axis=1).min() > 0.9
    small = SpectralSubtypes(random_state=0).fit(z * 1e-9)
    assert (small.structure_coefficients(z * 1e-9).abs().max(axis=1) > 0.1).all()
    with pytest.raises(ValueError, match="the table that was given to fit"):
        model.structure_coefficients(z[::-1])


def test_order_of_rows_and_a_blank_medial_wall_change_nothing(five):
    model, z, _ = five
    again = SpectralSubtypes(random_state=0).fit(z[::-1].reset_index(drop=True).assign(wall=np.nan))
    assert_array_equal(again.labels_[::-1], model.labels_)
    assert again.centers_["wall"].isna().all()


@pytest.mark.parametrize("variation", ["gaussian", "heavy", "continuum", "skewed"])
def test_one_population_gives_no_subtypes(variation):
    for seed in range(3):
        norm, X, _ = patients(seed, variation=variation, side=24)
        assert SpectralSubtypes(random_state=0).fit(norm.transform(X)).n_clusters_ == 1


def test_the_papers_criterion_is_high_in_noise():
    norm, X, _ = patients(side=24)
    model = SpectralSubtypes.from_paper(max_clusters=5, random_state=0).fit(norm.transform(X))
    assert model.separability().min() > 0.85
    assert (model.n_clusters_, model.evidence_) == (model.separability().idxmax(), None)


def test_clusters_that_the_norm_makes_are_removed_by_every_route():
    settings = {"site_effect": 0, "side": 60, "smoothness": 0, "n_controls": 100}
    norm, X, _ = patients(**settings)
    z, codes = norm.transform(X), pd.factorize(X["site"])[0]
    with pytest.warns(UserWarning, match="the groups may be sites"):
        assert SpectralSubtypes(random_state=0).fit(z.to_numpy()).n_clusters_ > 1

    everyone, group, _ = make_cortical_maps(**settings, random_state=0)
    array = everyone.assign(sex=everyone["sex"] == "M", site=everyone["site"].str[1]).to_numpy(
        float
    )
    of_array = NormativeDeviation([0, 1], site=2, reference="control").fit_transform(array, group)
    assert type(of_array.mean()) is np.float64

    through = patients(passthrough=True, **settings)[0]
    named = pd.DataFrame(z.to_numpy()).assign(**X.iloc[:, :3].reset_index(drop=True))
    for model, table in [
        (make_pipeline(FrozenEstimator(norm), SpectralSubtypes()), X),
        (make_pipeline(FrozenEstimator(through), SpectralSubtypes(["site"])), X),
        (make_pipeline(SpectralSubtypes()), z.reset_index(drop=True).iloc[::-1, 100:]),
        (make_pipeline(SpectralSubtypes()), z.iloc[:, 1:].clip(-2, 2)),
        (make_pipeline(SpectralSubtypes()), norm.harmonize(X)),
        (make_pipeline(SpectralSubtypes()), of_array[100:]),
        (make_pipeline(SpectralSubtypes(["age", "sex", "site"])), named),
        (make_pipeline(SpectralSubtypes([0, 1, 2])), np.c_[X["age"], X["sex"] == "M", codes, z]),
    ]:
        fitted = model.set_params(spectralsubtypes__random_state=0).fit(table)[-1]
        assert (fitted.n_clusters_, len(fitted.covariates_)) == (1, 3)
        assert not model.predict(table[:2]).any()


def test_remembered_covariates_are_not_exported_or_guessed(five):
    _, z, _ = five
    assert json.dumps(z.attrs) == '{"normative_covariates": {}}'  # as Parquet stores it
    with pytest.raises(ValueError, match="passthrough=True"):
        SpectralSubtypes().fit(z.iloc[::-1].round(1).reset_index(drop=True))


def test_bad_maps_are_named(five):
    _, z, _ = five
    with pytest.raises(
        ValueError, match="'vertex_5' holds NaN in 1 of 316 rows, first in row P0207"
    ):
        SpectralSubtypes().fit(z.assign(vertex_5=z["vertex_5"][1:]))
    with pytest.raises(ValueError, match="are 0 everywhere"):
        SpectralSubtypes().fit(np.vstack([z, np.zeros(z.shape[1])]))
    site = ["alone", *"ab" * 157, "a"]
    with pytest.warns(UserWarning, match="Participants 0 are alone in their site"):
        model = SpectralSubtypes("s", random_state=0).fit(pd.DataFrame(z.values).assign(s=site))
    assert np.flatnonzero(model.labels_ < 0).tolist() == [0]


def test_more_participants_than_responses():
    norm, X, truth = patients(n_subtypes=3, side=12, effect=0.8, n_cases=600)
    model = SpectralSubtypes(random_state=0).fit(norm.transform(X[:400]))
    assert adjusted_rand_score(truth[400:], model.predict(norm.transform(X[400:]))) > 0.9
