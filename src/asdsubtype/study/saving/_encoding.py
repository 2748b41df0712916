"""Turn fitted models into JSON and arrays, and back. Only listed classes are ever made."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.interpolate import PPoly

from asdsubtype.study.saving._savable import CLASSES, state_of


class Encoder:
    """Describes values. Every container becomes ``[kind, ...]``, and numbers go into `arrays`."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}
        self._names: dict[int, str] = {}  # so that an array which is shared is stored once

    def encode(self, value: Any) -> Any:
        """Describe one value."""
        encode = self.encode
        match value:
            case None | bool() | int() | float() | str():
                return value
            case np.generic():
                return value.item()
            case list() | tuple():
                return ["list" if isinstance(value, list) else "tuple", *map(encode, value)]
            case dict():
                return ["dict", encode(list(value)), encode(list(value.values()))]
            case slice():
                return ["slice", encode(value.start), encode(value.stop)]
            case np.ndarray() if value.dtype == object:
                return ["objects", encode(value.tolist())]
            case np.ndarray():
                name = self._names.setdefault(id(value), f"array_{len(self._names)}")
                self.arrays[name] = value
                return ["array", name]
            case pd.RangeIndex():
                return ["range", value.start, value.stop, value.step, encode(value.name)]
            case pd.Index():
                return ["index", encode(value.tolist()), encode(list(value.names))]
            case pd.Series():
                return ["series", encode(value.to_numpy()), encode(value.index), encode(value.name)]
            case pd.DataFrame():
                is_plain = all(dtype.kind == "f" for dtype in value.dtypes)
                cells = (
                    value.to_numpy(float) if is_plain else [c.to_numpy() for _, c in value.items()]
                )
                return ["frame", encode(cells), encode(value.index), encode(value.columns)]
            case PPoly():
                return ["polynomials", encode(value.c), encode(value.x)]
        name, state = state_of(value)
        return ["object", name, encode(state)]


def decode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """Rebuild what an :class:`Encoder` described."""
    if not isinstance(value, list):
        return value
    match [value[0], *(decode(part, arrays) for part in value[1:])]:
        case ["list", *items]:
            return items
        case ["tuple", *items]:
            return tuple(items)
        case ["dict", keys, values]:
            return dict(zip(keys, values, strict=True))
        case ["slice", start, stop]:
            return slice(start, stop)
        case ["objects", items]:
            return np.fromiter(items, object, len(items))
        case ["array", name]:
            return arrays[name]
        case ["range", start, stop, step, name]:
            return pd.RangeIndex(start, stop, step, name=name)
        case ["index", items, [name]]:
            return pd.Index(items, name=name, tupleize_cols=False)
        case ["index", items, names]:
            return pd.MultiIndex.from_tuples(items, names=names)
        case ["series", values, index, name]:
            return pd.Series(values, index, name=name)
        case ["frame", cells, index, columns]:
            table = pd.DataFrame(
                dict(enumerate(cells)) if isinstance(cells, list) else cells, index
            )
            return table.set_axis(columns, axis=1)
        case ["polynomials", coefficients, breaks]:
            return PPoly(coefficients, breaks)
        case ["object", name, state]:
            made: object = object.__new__(CLASSES[name])
            vars(made).update(state)
            return made
    raise ValueError(f"Unknown kind of value: {value[0]!r}.")
