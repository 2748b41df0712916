"""Maps on the cortical surface, in GIFTI, CIFTI and MGH files. The one module that uses nibabel."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from asdsubtype._core import Floats, as_list, counted, import_extra, refuse_repeated_ids

Files: TypeAlias = str | PathLike[str] | Iterable[str | PathLike[str]]
SUFFIXES = (".gii", ".gii.gz", ".dscalar.nii", ".pscalar.nii", ".mgh", ".mgz")


def read_maps(files: "Mapping[Any, Files] | pd.Series") -> pd.DataFrame:
    """Read one map for each participant. It needs nibabel.

    Parameters
    ----------
    files : dict or Series
        From each ID to a file, or to several, such as the two hemispheres, which are joined end to
        end. Each holds one map, in GIFTI, CIFTI (.dscalar.nii, .pscalar.nii) or MGH form, resampled
        to a surface that everyone shares.

    Returns
    -------
    DataFrame of float32
        Indexed by ID, with the columns "vertex_0", "vertex_1", and so on.

    Examples
    --------
    >>> import tempfile, nibabel
    >>> surface = nibabel.MGHImage(np.ones((5, 1, 1), np.float32), np.eye(4))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     surface.to_filename(f"{folder}/lh.mgh")
    ...     read_maps({"P1": f"{folder}/lh.mgh"}).shape
    (1, 5)
    """
    if not isinstance(files, Mapping | pd.Series) or not len(files):
        raise ValueError('files must map each ID to its files: {"sub-01": ["lh.mgh", "rh.mgh"]}.')
    ids = pd.Index(list(files.keys()), name="id")
    refuse_repeated_ids(ids)
    for row, (id, paths) in enumerate(files.items()):
        parts = [_load(path)[1] for path in as_list(paths)]
        if row == 0:
            sizes = [part.size for part in parts]
            values = np.empty((len(ids), sum(sizes)), np.float32)
        if (found := [part.size for part in parts]) != sizes:
            raise ValueError(
                f"The maps of {id!r} have {found} vertices, and those of {ids[0]!r} have {sizes}. "
                "Resample everyone to one surface, such as fsaverage."
            )
        values[row] = np.concatenate(parts)
    return pd.DataFrame(values, ids, [f"vertex_{v}" for v in range(sum(sizes))], copy=False)


def write_map(values: Any, paths: Files, *, like: Files) -> None:
    """Write one map in the form of the files that it was read from. It needs nibabel.

    Parameters
    ----------
    values : Series or array-like of shape (n_vertices,)
        Such as a row of z-scores, or of a subtyper's `centers_`. A Series with the names that
        :func:`read_maps` gave may lack some vertices, which are written as NaN.
    paths : path or list of paths
        New files, one for each of `like`.
    like : path or list of paths
        Any one participant's files. Only their geometry is copied.

    Examples
    --------
    >>> import tempfile, nibabel
    >>> surface = nibabel.MGHImage(np.ones((3, 1, 1), np.float32), np.eye(4))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     surface.to_filename(f"{folder}/lh.mgh")
    ...     write_map([1, 2, 3], f"{folder}/z.mgh", like=f"{folder}/lh.mgh")
    ...     read_maps({"z": f"{folder}/z.mgh"}).loc["z"].tolist()
    [1.0, 2.0, 3.0]
    """
    targets, sources = ([Path(p).expanduser() for p in as_list(f)] for f in (paths, like))
    templates = [_load(source) for source in sources]
    ends = np.cumsum([data.size for _, data in templates])
    names = pd.Index([f"vertex_{v}" for v in range(ends[-1])])
    if isinstance(values, pd.Series) and values.index.isin(names).all():
        values = values.reindex(names)
    if np.shape(values) != (ends[-1],) or len(targets) != len(sources):
        raise ValueError(
            f"like has {ends[-1]} vertices in {counted(len(sources), 'file')}, so one value a "
            f"vertex and as many paths are needed; got shape {np.shape(values)} and {len(targets)}."
        )
    for target, source in zip(targets, sources, strict=True):
        if target.resolve() in [path.resolve() for path in sources]:
            raise ValueError(
                f"{target.name} is a template, and would be lost. Choose another name."
            )
        if _form(target) != _form(source):
            raise ValueError(f"{target.name} must be of the same form as {source.name}. Rename it.")
    parts = np.split(np.asarray(values, np.float32), ends[:-1])
    for target, (template, _), part in zip(targets, templates, parts, strict=True):
        _image(template, part).to_filename(target)


def _nibabel() -> Any:
    return import_extra("nibabel", "Reading or writing surface maps")


def _form(path: Path) -> str:
    for suffix in SUFFIXES:
        if path.name.lower().endswith(suffix):
            return suffix.removesuffix(".gz").replace(".mgz", ".mgh")
    raise ValueError(f"{path.name} is not a surface map. Its name must end in one of {SUFFIXES}.")


def _load(file: Any) -> tuple[Any, Floats]:
    nibabel, path = _nibabel(), Path(file).expanduser()
    form = _form(path)
    try:
        # nibabel leaves an MGH file open.
        image = nibabel.load(path) if form != ".mgh" else _mgh(nibabel, path)
        arrays = [a.data for a in image.darrays] if form == ".gii" else [image.get_fdata()]
    except FileNotFoundError:
        raise
    except Exception as error:  # each form fails in ways of its own
        raise ValueError(f"{path.name} cannot be read ({error}). Export it again.") from error
    shapes = [array.shape for array in arrays]
    # FreeSurfer may fold a long map into three axes. A fourth counts maps.
    is_one_map = len(arrays) == 1 and (
        np.prod(shapes[0][3:]) == 1 if form == ".mgh" else arrays[0].squeeze().ndim == 1
    )
    if not is_one_map:
        raise ValueError(
            f"{path.name} holds arrays of shape {shapes}, and must hold one value for each vertex. "
            "Give one participant's map of one measure, and not a mesh or a time series."
        )
    return image, arrays[0].ravel(order="F")


def _mgh(nibabel: Any, path: Path) -> Any:
    with nibabel.openers.ImageOpener(path) as stream:
        return nibabel.MGHImage.from_bytes(stream.read())


def _image(template: Any, values: Floats) -> Any:
    nibabel = _nibabel()
    if isinstance(template, nibabel.MGHImage):
        return nibabel.MGHImage(values.reshape(template.shape, order="F"), template.affine)
    if isinstance(template, nibabel.GiftiImage):
        # The rest of the metadata can name the participant.
        side = {k: v for k, v in template.meta.items() if k == "AnatomicalStructurePrimary"}
        array = nibabel.gifti.GiftiDataArray(values, "NIFTI_INTENT_SHAPE")
        return nibabel.GiftiImage(meta=nibabel.gifti.GiftiMetaData(side), darrays=[array])
    axes = nibabel.cifti2.ScalarAxis(["map"]), template.header.get_axis(1)
    image = nibabel.Cifti2Image(values[None], axes)
    is_dense = isinstance(axes[1], nibabel.cifti2.BrainModelAxis)
    image.nifti_header.set_intent("ConnDenseScalar" if is_dense else "ConnParcelScalr")
    return image
