"""A table's model as settings for JSON and plain arrays."""

from typing import Any

import numpy as np

from parzen.compiled.jit import Floats
from parzen.densities.automatic.line import restore_line
from parzen.densities.automatic.table.coding import Choices, Coding, Heaps
from parzen.densities.automatic.table.frames import Frame
from parzen.densities.automatic.table.match import Match
from parzen.densities.automatic.table.model import Layout, Model
from parzen.densities.automatic.table.warp import Warp
from parzen.densities.storage import State
from parzen.engine.log_linear import LogLinear
from parzen.engine.students import Students


def saved(size: float, model: Model, frame: Frame) -> tuple[dict[str, Any], dict[str, Floats]]:
    arrays, codings = model.mixture._asdict(), []
    for axis, coding in enumerate(model.layout.codings):
        settings, own = coding.line.saved()
        codings.append([settings, coding.unit, coding.unseen])
        for name in ("choices", "heaps", "warp"):
            if part := getattr(coding, name):
                own[name] = np.array(part, np.float64)
        for name, curve in coding.match._asdict().items() if coding.match else ():
            own[name] = np.array([curve.nodes, curve.logs])
        arrays |= {f"{axis}/{name}": array for name, array in own.items()}
    settings = {"size": size, "frame": frame, "codings": codings}
    # An array with no entries has no bytes to store.
    return settings, {name: array for name, array in arrays.items() if array.size}


def restored(state: State) -> tuple[float, Model, Frame]:
    """The compiled loop checks no index, so every shape is checked here."""
    entries = state.settings["codings"]
    layout = Layout(
        tuple(_coding(state, axis, *entries[axis]) for axis in range(len(state.columns)))
    )
    count, dimension = len(state.arrays["log_weights"]), len(layout.smooth)
    slots = sum(map(len, layout.slots.values()))
    shapes = [(), (), (dimension,), (dimension, dimension), (slots,)]
    arrays = [
        state.arrays.get(name, np.empty(0)).reshape(count, *shape)
        for name, shape in zip(Students._fields, shapes, strict=True)
    ]
    library, types = state.settings["frame"]
    frame = Frame(library, tuple(types))
    return float(state.settings["size"]), Model(layout, Students(*arrays)), frame


def _coding(state: State, axis: int, settings: Any, unit: float, unseen: float) -> Coding:
    own: dict[str, Any] = {"atoms": np.empty(0), "shares": np.empty(0)}
    for path, array in state.arrays.items():
        if path.startswith(f"{axis}/"):
            own[path.partition("/")[2]] = array
    choices = Choices(*own["choices"]) if "choices" in own else None
    heaps = Heaps(*own["heaps"]) if "heaps" in own else None
    warp = Warp(*own["warp"].tolist()) if "warp" in own or choices is None else None
    if choices and not choices.slots.min() >= 0:
        raise ValueError("its arrays do not match")
    findings = restore_line(settings, own).findings
    match = Match(*(_curve(own[name]) for name in Match._fields)) if "values" in own else None
    return Coding(findings, unit, unseen, choices, heaps, warp, match)


def _curve(table: Floats) -> LogLinear:
    nodes, logs = table
    if nodes.ndim != 1 or len(nodes) < 2:
        raise ValueError("its arrays do not match")
    return LogLinear(nodes, logs)
