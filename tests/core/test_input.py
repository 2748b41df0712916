import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from asdsubtype import SubtypeTest
from asdsubtype._core import check_scores, find_column, refuse_missing_codes
from asdsubtype.datasets import ONE_POPULATION_SHAPES, make_one_population


@pytest.fixture
def table():
    scores = np.random.default_rng(0).normal(100, 15, (40, 2)).round()
    return pd.DataFrame(scores, columns=["FIQ", "VIQ"], index=[f"P{i}" for i in range(40)])


def with_cell(table, value):
    table = table.astype({"VIQ": object if isinstance(value, str) else float})
    table.loc[["P3", "P7"], "VIQ"] = value
    return table


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("n.d.", r"'VIQ' holds text in 2 of 40 rows, first 'n\.d\.' in row P3.*missing_values"),
        ("104", r"'VIQ' holds numbers stored as text, such as '104'.*to_numeric"),
        (np.nan, r"'VIQ' holds NaN in 2 of 40 rows, first in row P3.*impute"),
        (np.inf, r"'VIQ' holds infinity in 2 of 40 rows, first in row P3.*division by zero"),
        (1e200, r"'VIQ' holds values beyond.*Rescale"),
        (-9999, r"'VIQ' holds -9999 in 2 of 40 rows.*missing_values=\[-9999\].*--missing -9999"),
        (999, r"'VIQ' holds 999 in 2 of 40 rows.*\{'VIQ': \[999\]\}.*--missing VIQ=999"),
        (-9, r"'VIQ' holds -9 in 2 of 40 rows"),
    ],
)
def test_a_bad_cell_is_named_with_its_remedy(table, value, message):
    with pytest.raises(ValueError, match=message):
        SubtypeTest().fit(with_cell(table, value))


def test_too_few_rows(table):
    with pytest.raises(ValueError, match="n_samples=9, and at least 10"):
        SubtypeTest().fit(table[:9])


def test_site_codes_do_not_pass_for_scores(table):
    with pytest.raises(ValueError, match="'site' has type category"):
        SubtypeTest().fit(table.assign(site=pd.Categorical([1, 2] * 20)))


@pytest.mark.parametrize("codes", [[-9999] * 3, [999, 999, 999, 997], [666] * 8, [0] * 8])
def test_any_code_is_found_behind_a_scaler(table, codes):
    table.iloc[: len(codes), 1] = codes
    with pytest.raises(ValueError, match="missing-value code"):
        make_pipeline(StandardScaler(), SubtypeTest()).fit(table)


def test_a_code_on_a_short_scale_is_found_but_a_group_at_its_end_is_not_one():
    with pytest.raises(ValueError, match="holds 9 in 5 of"):
        refuse_missing_codes(check_scores(np.repeat([0, 1, 2, 3, 9], 5)[:, None]))
    refuse_missing_codes(check_scores(np.repeat([1, 2, 6, 7], 5)[:, None]))


def test_a_new_participants_code_is_found_behind_a_scaler(table):
    pipeline = make_pipeline(StandardScaler(), SubtypeTest(require=None)).fit(table)
    with pytest.raises(ValueError, match="missing-value code"):
        pipeline.predict(with_cell(table, 999).loc[["P3"]])


def test_the_code_check_can_be_turned_off(table):
    assert SubtypeTest(check_codes=False).fit(with_cell(table, 999)).labels_.size == 40


def test_real_scores_are_not_taken_for_codes():
    rng = np.random.default_rng(1)
    volumes, iq = rng.normal(1400, 200, 200).round(), rng.normal(70, 8, 200).round()
    volumes[0], iq[0] = 999, 99
    refuse_missing_codes(check_scores(np.column_stack([volumes, iq])))
    for shape in ONE_POPULATION_SHAPES:
        refuse_missing_codes(check_scores(make_one_population(shape, random_state=rng)))


def test_every_kind_of_table_gives_the_same_matrix(table):
    values = table.to_numpy()
    for other in (
        table.convert_dtypes(),
        table.astype(object),
        pl.DataFrame(table.to_dict("list")),
        values.tolist(),
        np.asfortranarray(values, np.float32),
    ):
        matrix = check_scores(other).values
        assert_array_equal(matrix, values, strict=True)
        assert matrix.flags.c_contiguous


def test_masked_values_are_missing(table):
    with pytest.raises(ValueError, match="NaN"):
        check_scores(np.ma.masked_greater(table.to_numpy(), 110))


def test_groups_in_another_order_are_refused(table):
    with pytest.raises(ValueError, match="groups has another index"):
        SubtypeTest().fit(table, groups=pd.Series(range(40), table.index[::-1]))


def test_columns_are_found_as_a_reader_would_find_them():
    assert find_column(["Full IQ ", "VIQ"], "full_iq") == "Full IQ "
    assert find_column(["iq", "IQ"], "IQ") == "IQ"
    with pytest.raises(ValueError, match="Several columns could be 'Iq'"):
        find_column(["iq", "IQ"], "Iq")
    with pytest.raises(ValueError, match=r"no column 'ADOS_COM'\. Did you mean 'ADOS_COMM'"):
        find_column(["ADOS_COMM", "FIQ"], "ADOS_COM")
