"""Model files, of arrays and JSON, that run no code and hold no participant."""

import io
import json
import zlib
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from sklearn.utils.validation import check_is_fitted

from asdsubtype import __version__
from asdsubtype.study._files import write_bytes
from asdsubtype.study._study import Study
from asdsubtype.study.saving._encoding import Encoder, decode

# Raise it with any change to what `_savable` lists or to those classes' attributes. `load` must
# then convert every earlier format, and tests/saved must gain a file of the new one.
FORMAT = 1
DESCRIPTION = "model"


def save(model: Any, path: str | PathLike[str]) -> None:
    """Write a fitted model, to share it or to keep it.

    Unlike a pickle, the file runs no code when it is loaded, opens in later releases, and holds no
    participant's row, ID or label. It does hold summaries, such as each column's least and greatest
    value. A failed write leaves an older file as it was.

    Parameters
    ----------
    model : estimator, Pipeline or Study
        :class:`NormativeDeviation`, a subtyper or :class:`ConjunctiveClauseEA`, perhaps after
        scikit-learn's scalers or PCA. Of a study, its `assigner` is saved.
    path : str or path
        By convention it ends in ".npz".

    Examples
    --------
    >>> import tempfile
    >>> from asdsubtype import SubtypeTest
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(separation=6, random_state=0)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(SubtypeTest(random_state=0).fit(X), Path(folder, "subtypes.npz"))
    ...     load(Path(folder, "subtypes.npz")).n_clusters_
    2
    """
    model = model.assigner if isinstance(model, Study) else model
    encoder = Encoder()
    file = io.BytesIO()
    check_is_fitted(model)
    description = {
        "format": FORMAT,
        "written_by": f"asdsubtype {__version__}",
        "model": encoder.encode(model),
    }
    text = np.frombuffer(json.dumps(description).encode(), np.uint8)
    np.savez_compressed(file, **encoder.arrays, **{DESCRIPTION: text})  # type: ignore[arg-type]
    write_bytes(path, file.getvalue())


def load(path: str | PathLike[str]) -> Any:
    """Read a model that :func:`save` wrote.

    Returns
    -------
    estimator or Pipeline
        It predicts, transforms and describes itself as it did. Results for the participants of its
        fit, such as `labels_`, are absent.

    Examples
    --------
    >>> from asdsubtype import SubtypeTest
    >>> from asdsubtype.datasets import make_subtypes
    >>> X, _ = make_subtypes(random_state=0)
    >>> model = SubtypeTest(random_state=0).fit(X)
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(model, f"{folder}/subtypes.npz")
    ...     loaded = load(f"{folder}/subtypes.npz")
    >>> bool((loaded.predict(X) == model.predict(X)).all())
    True
    """
    path = Path(path).expanduser()
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            description = json.loads(arrays[DESCRIPTION].tobytes())
            if description["format"] <= FORMAT:
                return decode(description["model"], dict(arrays))
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error) as error:
        raise ValueError(
            f"{path.name} is damaged, or was not written by asdsubtype.save."
        ) from error
    raise ValueError(
        f"{path.name} has format {description['format']}, from {description.get('written_by')}, "
        f"and this release reads up to {FORMAT}. Upgrade asdsubtype."
    )
