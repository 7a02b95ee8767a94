"""A small builder that lets an ONNX graph be written as ordinary function calls."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

_OPSET = 17


class Graph:
    """`graph("Relu", x)` adds a node and returns its output's name. Inputs that are not names are constants."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *inputs: object, **attributes: Any) -> str:  # noqa: ANN401
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def several(self, operator: str, count: int, *inputs: object) -> list[str]:
        """Adds a node that has `count` outputs, and returns their names."""
        first = self(operator, *inputs)
        self._nodes[-1].output.extend(f"{first}_{index}" for index in range(1, count))
        return list(self._nodes[-1].output)

    def _constant(self, value: object) -> str:
        array = np.asarray(value)
        name = f"constant_{len(self._constants)}"
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def serialise(self, inputs: Mapping[str, Sequence[int | str]], outputs: Mapping[str, str]) -> bytes:
        """The graph as ONNX bytes. `inputs` has each input's shape, and `outputs` maps output names to node values."""
        exposed = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        graph = helper.make_graph(
            self._nodes + exposed,
            "pysentrack",
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in inputs.items()],
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", _OPSET)])
        return bytes(model.SerializeToString())
