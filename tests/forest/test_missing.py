import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline

from asdsubtype import ForestImputer, MissingnessFilter
from asdsubtype.datasets import make_one_population

TRUTH = pd.DataFrame(make_one_population("highly correlated", n_samples=300, random_state=0))
GAPPY = TRUTH.mask(np.random.default_rng(0).random(TRUTH.shape) < 0.1)


def test_columns_go_first_and_then_rows_with_more_than_the_limit():
    table = pd.DataFrame(np.ones((20, 6))).add_prefix("x").assign(site="a")
    table.iloc[:4, 0] = table.iloc[:3, 1] = np.nan
    fitted = MissingnessFilter().fit(table)
    assert fitted.get_feature_names_out().tolist() == table.columns[1:].tolist()
    assert fitted.filter(table).index.tolist() == list(range(3, 20))
    assert fitted.set_output(transform="pandas").transform(table).shape == (20, 6)
    with pytest.raises(ValueError, match="Every column is more than 15% missing"):
        MissingnessFilter().fit(table[["x0"]])


def test_codes_are_refused_rather_than_counted_or_passed_on():
    coded = TRUTH.mask(GAPPY.isna(), -9999)
    for call in (MissingnessFilter().fit, ForestImputer().fit(GAPPY).transform):
        with pytest.raises(ValueError, match="holds -9999"):
            call(coded)


def test_imputation_beats_the_median_and_leaves_known_values_exact():
    filled = ForestImputer(random_state=0).fit(GAPPY[:200]).transform(GAPPY[200:])
    gaps = GAPPY[200:].isna()
    assert_array_equal(filled[~gaps], TRUTH[200:].to_numpy()[~gaps])
    assert np.mean((filled - TRUTH[200:].to_numpy())[gaps] ** 2) < 0.35


def test_no_new_row_affects_another():
    imputer = ForestImputer(20, random_state=0).fit(TRUTH[:200])
    alone = np.vstack([imputer.transform(GAPPY[i : i + 1]) for i in range(200, 230)])
    assert_array_equal(alone, imputer.transform(GAPPY[200:230]))


def test_categories_are_filled_with_categories_in_a_pipeline():
    level = pd.Series(np.where(TRUTH[0] > 0, "high", "low"))
    table = TRUTH.add_prefix("x").assign(level=level.mask(np.arange(300) < 30), lost=np.nan)
    pipeline = make_pipeline(MissingnessFilter(), ForestImputer(random_state=0))
    filled = pipeline.fit_transform(table)
    assert np.mean(filled["level"][:30] == level[:30]) > 0.85
    assert filled["level"][30:].tolist() == level[30:].tolist()
