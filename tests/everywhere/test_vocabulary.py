"""One idea has one name, and acts alike, in every estimator."""

import inspect

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

import asdsubtype as asd
from asdsubtype import datasets

X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 6)), columns=[*"abcdef"])
Y = np.arange(60) % 2
TRIALS = X.assign(id=np.arange(60) // 10)
ESTIMATORS = [
    asd.SubtypeTest(require=None),
    asd.GapStatisticSelector(n_references=2, n_subsamples=2),
    asd.ValidityIndexVote(n_subsamples=2),
    asd.ConsensusSubsampler(n_subsamples=50),
    asd.SpectralSubtypes(),
    asd.ProximityForestClassifier(5),
    asd.ProximityForestRegressor(5),
    asd.RFProximityCommunities(50, 2, n_permutations=19),
    asd.ForestImputer(5),
    asd.MissingnessFilter(),
    asd.NetworkEnrichment([*"aabb"], 19),
    asd.NormativeDeviation("a"),
    asd.ConjunctiveClauseEA(max_order=2, max_evaluations=100, select="top"),
    asd.HierarchicalTrialModel("b"),
]
SHARED_DEFAULTS = {"check_codes": True, "n_jobs": None, "random_state": None}


def fit(estimator, table=X):
    is_trials = isinstance(estimator, asd.HierarchicalTrialModel)
    return estimator.fit(table.assign(id=TRIALS["id"]) if is_trials else table, Y)


@pytest.fixture(params=ESTIMATORS, ids=lambda estimator: type(estimator).__name__)
def estimator(request):
    return clone(request.param)


def test_every_estimator_is_covered():
    classes = [getattr(asd, name) for name in asd.__all__]
    public = {c for c in classes if isinstance(c, type) and issubclass(c, BaseEstimator)}
    assert public - {type(estimator) for estimator in ESTIMATORS} == {asd.BaseSubtyper}


def test_shared_parameters_are_keywords_with_one_default(estimator):
    parameters = inspect.signature(type(estimator)).parameters
    assert "check_codes" in parameters
    assert "n_jobs" in parameters or "random_state" not in parameters
    for name in SHARED_DEFAULTS.keys() & parameters.keys():
        assert parameters[name].default == SHARED_DEFAULTS[name]
        assert parameters[name].kind == inspect.Parameter.KEYWORD_ONLY


@pytest.mark.filterwarnings("ignore")
def test_the_recorded_seed_repeats_a_fit_from_a_generator(estimator):
    if "random_state" not in estimator.get_params():
        assert not hasattr(fit(estimator), "seed_")
        return
    first = fit(estimator.set_params(random_state=np.random.default_rng(0)))
    second = fit(clone(estimator).set_params(random_state=first.seed_))
    gappy = X.mask(X > 1)
    one, other = (
        pd.DataFrame(m.summary() if hasattr(m, "summary") else m.transform(gappy))
        for m in (first, second)
    )
    pd.testing.assert_frame_equal(one, other)


@pytest.mark.filterwarnings("ignore")
def test_a_code_is_refused_unless_allowed_and_a_failed_refit_leaves_no_result(estimator):
    coded = X.assign(b=X["b"].mask(X.index == 3, -9999))
    with pytest.raises(ValueError, match="'b' holds -9999.*check_codes=False"):
        fit(fit(estimator), coded)
    with pytest.raises(NotFittedError):
        check_is_fitted(estimator)
    check_is_fitted(fit(estimator.set_params(check_codes=False), coded))


@pytest.mark.filterwarnings("ignore")
def test_an_estimator_with_a_verdict_shows_it_in_a_notebook(estimator):
    shown = fit(estimator)._repr_mimebundle_()["text/plain"]
    is_a_step = isinstance(estimator, asd.ForestImputer | asd.MissingnessFilter)
    if not is_a_step and not hasattr(estimator, "oob_score_"):
        assert shown.endswith(estimator.verdict())
    assert shown.startswith(type(estimator).__name__)


def test_warnings_point_at_the_line_of_the_user():
    constant = X.assign(same=1.0)
    for run in (
        lambda: asd.SubtypeTest().fit(constant),
        lambda: make_pipeline(StandardScaler(), asd.SubtypeTest()).fit(constant),
        lambda: asd.find_subtypes(constant, constant.columns),
        lambda: asd.NormativeDeviation("a").fit_transform(constant),
    ):
        with pytest.warns(UserWarning, match="(?i)constant") as caught:
            run()
        assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.parametrize("spelling", [True, 1, 1.0, "1", "TRUE", " true"])
def test_a_class_is_named_in_any_spelling(spelling):
    table = X.assign(dx=np.where(Y, "True", "False"))
    forest = asd.RFProximityCommunities(20, 2, n_permutations=19, require=None, case=spelling)
    assert forest.fit(X, table["dx"]).case_ == "True"
    search = asd.ConjunctiveClauseEA(max_order=1, select="top", target=spelling)
    assert set(search.fit(X, table["dx"]).clauses_["target"]) == {"True"}
    norms = asd.NormativeDeviation("a", reference=spelling).fit(X[:-1], table["dx"][:-1])
    assert norms.n_reference_ == 29
    assert asd.find_subtypes(table, ["a", "b"], "dx", spelling).labels.index.equals(X.index[1::2])


def test_diagnoses_may_be_written_as_r_writes_them():
    trials = datasets.make_transitive_inference(random_state=0)
    as_text = trials.assign(ASD=trials["ASD"].map({0: "FALSE", 1: "TRUE"}))
    first, second = (asd.trials.comorbidity_overlap(t, ["ASD", "CD"]) for t in (trials, as_text))
    pd.testing.assert_frame_equal(first, second)


def test_a_parameter_that_ends_in_an_underscore_is_no_result():
    class Penalised(asd.SubtypeTest):
        def __init__(self, lambda_=1):
            super().__init__()
            self.lambda_ = lambda_

    with pytest.raises(NotFittedError):
        Penalised().predict(X)
    with pytest.raises(ValueError, match="Too few rows"):
        (model := Penalised(2)).fit(X[:3])
    assert model._repr_mimebundle_()["text/plain"] == "Penalised(lambda_=2)"
