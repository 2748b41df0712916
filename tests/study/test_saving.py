import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import asdsubtype as asd
from asdsubtype import datasets, load, save

SAVED = Path(__file__).parents[1] / "saved"


def maps():
    X, group, _ = datasets.make_cortical_maps(
        side=3, n_sites=2, n_subtypes=2, effect=1.5, random_state=0
    )
    return X.drop(columns="sex"), group


def scores():
    X = datasets.make_subtypes(separation=7, random_state=0)[0]
    return pd.DataFrame(X, [f"secret{i}" for i in range(len(X))], list("abcd"))


def study():
    table = scores().assign(age=np.arange(114) % 7 + 0.5)
    table.iloc[::20, 0] = np.nan
    found = asd.find_subtypes(table, list("abcd"), impute=True, regress_out="age", random_state=0)
    return found, "predict", table


def subtyper(kind):
    return lambda: (kind(random_state=0).fit(scores()), "predict", scores())


def norms(model):
    def make():
        X, group = maps()
        controls = X[group == "control"]
        return (
            asd.NormativeDeviation("age", site="site", model=model).fit(controls),
            "transform",
            controls,
        )

    return make


def brain_subtypes():
    X, group = maps()
    method = make_pipeline(asd.NormativeDeviation("age", site="site"), asd.SpectralSubtypes())
    found = asd.find_subtypes(
        X.assign(dx=group), X.columns[2:], "dx", "autism", subtyper=method, random_state=0
    )
    return found, "predict", X


def clauses():
    X, y, _ = datasets.make_interaction(n_features=6, random_state=0)
    model = asd.ConjunctiveClauseEA(max_order=2, n_permutations=99, random_state=0)
    return model.fit(X, y), "transform", X


MODELS = {
    **{
        kind.__name__: subtyper(kind)
        for kind in (asd.GapStatisticSelector, asd.ValidityIndexVote, asd.ConsensusSubsampler)
    },
    **{model: norms(model) for model in ("blr", "gp", "warped")},
    **{make.__name__: make for make in (study, brain_subtypes, clauses)},
}
pytestmark = pytest.mark.filterwarnings("ignore:.*norms are extrapolated")


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_acts_alike_and_its_file_holds_no_participant(name, tmp_path):
    model, method, X = MODELS[name]()
    save(model, tmp_path / "model.npz")
    loaded = load(tmp_path / "model.npz")
    np.testing.assert_array_equal(getattr(loaded, method)(X), getattr(model, method)(X))
    with np.load(tmp_path / "model.npz") as arrays:
        assert b"secret" not in arrays["model"].tobytes()
        assert not [key for key in arrays if key != "model" and len(X) in arrays[key].shape]
        stored = np.concatenate([arrays[key].ravel() for key in arrays if key != "model"])
    assert np.isin(X.select_dtypes(float).iloc[:, 1], stored).mean() < 0.1


@pytest.mark.parametrize(
    "path", sorted(SAVED.glob("*/*.npz")), ids=lambda p: f"{p.parent.name}-{p.stem}"
)
def test_files_of_every_format_still_give_their_results(path):
    """Beside each file lie some rows, and the results that the release which wrote it gave."""
    record = json.loads(path.with_suffix(".json").read_text())
    result = getattr(load(path), record["method"])(
        pd.DataFrame(record["rows"]).astype(record["types"])
    )
    np.testing.assert_allclose(np.asarray(result, float), record["results"], rtol=1e-6, atol=1e-8)


def test_a_saved_study_finds_columns_by_name_and_refuses_codes(tmp_path):
    found, _, table = study()
    save(found, tmp_path / "model.npz")
    loaded, shuffled = load(tmp_path / "model.npz"), table.iloc[:, ::-1].rename(columns=str.upper)
    assert loaded.predict(shuffled.assign(notes="x")).tolist() == found.labels.tolist()
    with pytest.raises(ValueError, match="-9999"):
        loaded.predict(table[:1].assign(b=-9999))


def rewritten(path, old, new):
    save(asd.SubtypeTest(random_state=0).fit(scores()), path)
    with np.load(path) as file:
        arrays = dict(file)
    text = arrays["model"].tobytes().replace(old, new)
    np.savez(path, **arrays | {"model": np.frombuffer(text, np.uint8)})
    return path


def test_newer_foreign_and_damaged_files_are_refused(tmp_path):
    path = tmp_path / "model.npz"
    with pytest.raises(ValueError, match=r"format 991.*Upgrade"):
        load(rewritten(path, b'"format": ', b'"format": 99'))
    with pytest.raises(ValueError, match="not written by"):
        load(rewritten(path, b'"Assigner"', b'"Unlisted"'))
    for content in (path.read_bytes()[:500], b"", b"a,b\n1,2"):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="damaged"):
            load(path)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("disk full")

    (path := tmp_path / "model.npz").write_text("old")
    model = make_pipeline(FunctionTransformer(np.tanh), asd.SubtypeTest()).fit(scores())
    with pytest.raises(TypeError, match="FunctionTransformer cannot be saved"):
        save(model, path)
    monkeypatch.setattr(os, "replace", fail)
    monkeypatch.setattr(Path, "replace", fail)
    with pytest.raises(OSError, match="disk full"):
        save(model[-1], path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
