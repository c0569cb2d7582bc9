"""The saved file: a ZIP archive of a JSON header and raw arrays. Nothing in it is ever executed."""

import json
import os
import zipfile
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from parzen.compiled.jit import Floats
from parzen.data.columns import Column
from parzen.data.writing import replacing

if TYPE_CHECKING:
    from parzen.densities.density import Density

VERSION = 1
_HEADER = "parzen.json"
# The module whose `restore` rebuilds each kind of density.
_HOMES = {
    "automatic": "automatic.fitting",
    "histogram": "histogram.fitting",
    "kde": "kde.fitting",
    "knn": "knn",
    "parametric": "parametric.fitting",
    "pmf": "pmf",
    "polygon": "histogram.smoothing",
    "table": "automatic.table.fitting",
}


class State(NamedTuple):
    """All that a density needs in order to be rebuilt."""

    kind: str
    columns: tuple[Column, ...]
    n: int
    missing: int
    settings: dict[str, Any]
    arrays: dict[str, Floats]


def save(state: State, path: str | os.PathLike[str]) -> None:
    header = state._asdict() | {
        "version": VERSION,
        "columns": [*map(_fields, state.columns)],
        "arrays": {name: array.shape for name, array in state.arrays.items()},
    }
    text = json.dumps(header, indent=1, default=_plain_name)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_HEADER), text)
        for name, array in state.arrays.items():
            archive.writestr(
                zipfile.ZipInfo(name), np.ascontiguousarray(array, "<f8").data.cast("B")
            )


def load(path: str | os.PathLike[str]) -> "Density":
    """The density that `Density.save` wrote to `path`."""
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                header = json.loads(_member(archive, _HEADER))
                if header["version"] <= VERSION:
                    state = _state(header, archive)
                    home = import_module(f"parzen.densities.{_HOMES[state.kind]}")
                    return cast("Density", home.restore(state))
        except (
            zipfile.BadZipFile,
            EOFError,
            LookupError,
            TypeError,
            ValueError,
            AttributeError,
            OSError,
            RuntimeError,
        ) as error:
            raise ValueError(
                f"{os.fspath(path)!r} is not a whole file from Density.save ({error}); "
                "it may be cut short or damaged, so save or copy it again"
            ) from error
    raise ValueError(
        f"{os.fspath(path)!r} has format version {header['version']}, and this parzen reads up to "
        f"{VERSION}; upgrade parzen"
    )


def _fields(column: Column) -> dict[str, Any]:
    return {key: value for key, value in column._asdict().items() if key != "levels" or value}


def _column(fields: dict[str, Any]) -> Column:
    column = Column(**{key: _hashable(value) for key, value in fields.items()})
    return column._replace(origin=int(column.origin))


def _state(header: dict[str, Any], archive: zipfile.ZipFile) -> State:
    columns = tuple(map(_column, header["columns"]))
    arrays = {
        name: np.frombuffer(_member(archive, name), "<f8").reshape(shape)
        for name, shape in header["arrays"].items()
    }
    return State(
        header["kind"],
        columns,
        int(header["n"]),
        int(header["missing"]),
        header["settings"],
        arrays,
    )


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    # What is stored as it is cannot unpack to more than the file's size.
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
        raise ValueError(f"{name} is compressed")
    return archive.read(name)


def _plain_name(name: Any) -> Any:
    if isinstance(name, np.number | np.bool_):
        return name.item()
    raise TypeError(
        f"{name!r} cannot be saved; use text or numbers for column names and categories"
    )


def _hashable(name: Any) -> Any:
    return tuple(map(_hashable, name)) if isinstance(name, list) else name
