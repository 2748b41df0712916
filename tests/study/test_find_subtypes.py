import csv
import re
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from asdsubtype import (
    BaseSubtyper,
    ConsensusSubsampler,
    GapStatisticSelector,
    SubtypeTest,
    find_subtypes,
)
from asdsubtype.datasets import ACHIEVEMENT_SCORES, make_achievement_cohort

SCORES = list(ACHIEVEMENT_SCORES)


@pytest.fixture
def data():
    return make_achievement_cohort(separation=7, random_state=0)


def analyse(data, **options):
    defaults = {"features": SCORES, "group": "group", "case": "autism", "random_state": 0}
    return find_subtypes(data, **defaults | options)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_labels_come_by_id_and_new_participants_are_assigned(data):
    study = analyse(data.sample(frac=1, random_state=0))
    cases = data[data["group"] == "autism"]
    assert study.labels.to_dict() == (cases["true_subtype"] == "lower").astype(int).to_dict()
    assert study.predict(cases.rename(columns=str.upper)).equals(study.labels[cases.index])
    with pytest.raises(ValueError, match="'word_reading' holds -99"):
        study.predict(cases.head(1).assign(word_reading=-99))
    lower = cases.loc[cases["true_subtype"] == "lower", SCORES]
    assert study.summary()[1, "mean"].tolist() == pytest.approx(lower.mean().tolist())


def test_every_row_is_accounted_for(data):
    data.loc[["P0001", "P0002", "P0200"], SCORES[0]] = np.nan
    data.loc["P0002", SCORES[1]] = np.nan
    data.loc[["P0003", "P0004", "P0005"], "group"] = [None, "autsim", " Autism."]
    participants = analyse(data).participants
    assert participants.flow().tolist() == [210, 97, 1, 2, 110]
    assert participants.excluded.at["P0002", "missing"] == "; ".join(SCORES[:2])
    assert participants.n_missing.tolist() == [2, 1, 0, 0]
    assert str(participants) == (
        "Analysed 110 of 112 participants with group = autism; 2 set aside for missing scores. Not "
        "selected: 96 with 'control', 1 with 'autsim', 1 with no value."
    )


@pytest.mark.parametrize("case", [1, "1", 1.0, [1]])
def test_a_numeric_case_may_be_given_as_text(data, case):
    data["group"] = np.where(data["group"] == "autism", 1.0, 2.0)
    assert len(analyse(data, case=case).labels) == 114


def test_polars_gives_the_same_labels(data):
    frame = pl.DataFrame(data[["group", *SCORES]].to_dict("list"))
    assert analyse(frame).labels.tolist() == analyse(data).labels.tolist()


@pytest.mark.parametrize(
    "subtyper",
    [
        "ward",
        KMeans(3),
        GapStatisticSelector.from_paper(n_subsamples=20),
        ConsensusSubsampler(n_subsamples=50),
        make_pipeline(PCA(2), SubtypeTest(require=None)),
    ],
    ids=lambda subtyper: type(subtyper).__name__,
)
def test_any_subtyper_is_tested_reported_and_left_unfitted(data, subtyper, tmp_path):
    before = repr(subtyper)
    study = analyse(data, subtyper=subtyper)
    assert study.evidence.grade == "separated"
    assert adjusted_rand_score(study.labels, data["true_subtype"].dropna()) > 0.9
    assert repr(subtyper) == before
    assert not hasattr(subtyper, "labels_")
    study.to_html(tmp_path / "report.html")
    assert type(study.subtyper).__name__ in Page(tmp_path / "report.html").text


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (None, {"features": ["word_readin"]}, "Did you mean 'word_reading'"),
        (None, {"features": ["site"]}, "'site' holds text"),
        (None, {"features": ["age", "AGE"]}, "'age' is named twice"),
        (None, {"case": "ASD"}, r"column 'group', must be among 'autism', 'control'; got 'ASD'"),
        (None, {"case": None}, "group and case go together"),
        (None, {"external": SCORES[0]}, "is named twice. Give it one role"),
        (lambda d: d.rename({"P0002": "P0001"}), {}, "repeated IDs: 'P0001'"),
        (lambda d: d.head(9), {}, "9 of 9 participants have every score"),
        (lambda d: d.assign(word_reading=np.nan), {}, r"most often: 'word_reading' \(114\)"),
        (
            lambda d: d.assign(word_reading=d["word_reading"].shift(fill_value=-9999)),
            {},
            "'word_reading' holds -9999",
        ),
        (
            lambda d: d.assign(age=d["age"].shift(fill_value=999)),
            {"nuisance": "age"},
            "'age' holds 999",
        ),
    ],
)
def test_bad_input_is_explained(data, change, options, message):
    with pytest.raises(ValueError, match=message):
        analyse(change(data) if change else data, **options)


def test_associations_equal_scipy(data):
    data["site_number"] = np.arange(210) % 9
    data.loc["P0001", "age"] = np.nan
    study = analyse(data, nuisance=["site_number", "age", "group"])
    table, cases = study.nuisance, data.loc[study.labels.index]
    crosstab, aged = pd.crosstab(study.labels, cases["site_number"]), cases["age"].notna()
    correlation = stats.pearsonr(study.labels[aged], cases["age"][aged])
    assert table.at["site_number", "strength"] == pytest.approx(
        stats.contingency.association(crosstab)
    )
    assert table.at["age", "strength"] == pytest.approx(abs(correlation.statistic))
    assert table.at["age", "pvalue"] == pytest.approx(correlation.pvalue, abs=0.04)
    assert table["n"].tolist() == [114, 113, 114]
    assert np.isnan(table.at["group", "pvalue"])
    assert not study.caution


def test_groups_that_are_sites_carry_a_caution(data, tmp_path):
    study = analyse(data.assign(site=data["true_subtype"]), nuisance=["site"])
    study.to_html(tmp_path / "report.html")
    for text in (str(study), Page(tmp_path / "report.html").text):
        assert "Caution: the groups largely follow site (strength 1.00)" in text


def test_report_is_self_contained_anonymous_and_inert(data, tmp_path):
    name = "<script>$x^{{ 7 * 7 }}$"
    data = data.rename(columns={SCORES[0]: name, "site": "<b>"}).replace("control", "<u>")
    data.loc["P0001", name] = np.nan
    study = analyse(data, features=[name, *SCORES[1:]], nuisance="<b>")
    study.to_html(tmp_path / "new" / "report.html")
    page = Page(tmp_path / "new" / "report.html")
    assert name in page.text
    assert "1 set aside for missing scores" in page.text
    assert not page.tags & {"script", "b", "u", "link"}
    assert {source.split(";")[0] for source in page.sources} == {"data:image/png", "data:text/csv"}
    assert not re.search(r"P0\d\d\d", page.text)
    assert "<script>" not in study._repr_html_()


def test_ids_cannot_become_formulas(data, tmp_path):
    study = analyse(data.rename({"P0001": "=1+1", "P0200": "@x"}).rename_axis("+id"))
    _, labels, excluded = study.to_folder(tmp_path)
    header, first, *_ = csv.reader(labels.read_text().splitlines())
    assert (header, first[0]) == (["'+id", "subtype", "candidate"], "'=1+1")
    assert "\n'@x,other group," in excluded.read_text()


def test_a_failed_write_leaves_the_old_file(data, tmp_path):
    (tmp_path / "labels.csv").write_text("old")
    unencodable = pd.Index(["\ud800", *data.index[1:]], dtype=object)
    with pytest.raises(UnicodeError):
        analyse(data.set_axis(unencodable)).to_csv(tmp_path / "labels.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_subtyper_need_not_take_the_shared_parameters():
    class Bare(BaseSubtyper):
        def __init__(self, column=0):
            super().__init__()
            self.column = column

        def propose_partitions(self, X, context):
            return [X[:, self.column] > 0]

    data = make_achievement_cohort(random_state=0)
    study = find_subtypes(
        data, ACHIEVEMENT_SCORES, "group", "autism", subtyper=Bare(1), random_state=3
    )
    assert (study.subtyper.n_clusters_, study.evidence.seed) == (2, 3)
    assert study.verdict() == str(study)
