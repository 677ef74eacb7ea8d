"""Converts MediaPipe's models to ONNX, for `assets/figure-models` and `assets/hand-models`. No weight changes.

    pip install -r xtask/requirements.txt
    pip download --no-deps mediapipe==0.10.21 && unzip mediapipe-0.10.21-*.whl
    npm pack @mediapipe/pose@0.5.1675469404 && tar xzf mediapipe-pose-0.5.1675469404.tgz
    python xtask/models/convert.py FOLDER_WITH_BOTH

A converted model takes its picture with the channels first, and has only the outputs that Handoscope reads.
Its metadata lists the stages between its depthwise convolutions, for `src/capture/network/stages.rs`.
"""

import gzip
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import tflite  # type: ignore[import-untyped]
from numpy.typing import NDArray
from onnx import helper, numpy_helper

#: Each converted model's source, and the places of the outputs that are kept.
MODELS = {
    "figure-models/face-detector": ("mediapipe/modules/face_detection/face_detection_short_range.tflite", [0, 1]),
    "figure-models/face-landmarks": ("mediapipe/modules/face_landmark/face_landmark.tflite", [0, 1]),
    "figure-models/pose-detector": ("mediapipe/modules/pose_detection/pose_detection.tflite", [0, 1]),
    "figure-models/pose-landmarks": ("package/pose_landmark_lite.tflite", [0, 1, 3, 4]),
    "hand-models/palm-detector": ("mediapipe/modules/palm_detection/palm_detection_lite.tflite", [0, 1]),
    "hand-models/hand-landmarks": ("mediapipe/modules/hand_landmark/hand_landmark_lite.tflite", [0, 1, 2, 3]),
}
TYPES = {
    tflite.TensorType.FLOAT32: np.float32,
    tflite.TensorType.FLOAT16: np.float16,
    tflite.TensorType.INT32: np.int32,
}
#: Where each axis of a tensor with the channels last goes.
CHANNELS_FIRST = [0, 3, 1, 2]

Array = NDArray[Any]


def options(operator: Any, kind: Any) -> Any:
    parsed = kind()
    parsed.Init(operator.BuiltinOptions().Bytes, operator.BuiltinOptions().Pos)
    return parsed


def densify(values: Array, shape: list[int], sparsity: Any) -> Array:
    """Weights whose last axis is stored as compressed rows."""
    rows = sparsity.DimMetadata(sparsity.DimMetadataLength() - 1)

    def indices(kind: int, table: Any) -> Array:
        vector = {1: tflite.Int32Vector, 2: tflite.Uint16Vector, 3: tflite.Uint8Vector}[kind]()
        vector.Init(table.Bytes, table.Pos)
        return np.asarray(vector.ValuesAsNumpy(), np.int64)

    lengths = np.diff(indices(rows.ArraySegmentsType(), rows.ArraySegments()))
    dense = np.zeros((len(lengths), shape[-1]), values.dtype)
    dense[np.repeat(np.arange(len(lengths)), lengths), indices(rows.ArrayIndicesType(), rows.ArrayIndices())] = values
    return dense.reshape(shape)


class Converter:
    """Each tensor of four axes has its channels first, under the name `t` and its index."""

    def __init__(self, data: bytes) -> None:
        self.model = tflite.Model.GetRootAsModel(data, 0)
        self.graph = self.model.Subgraphs(0)
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[onnx.TensorProto] = []
        self.constants: dict[int, Array] = {}
        #: For each result of padding the rows and columns: the tensor before, and the padding.
        self.padded: dict[int, tuple[int, list[int]]] = {}
        #: The geometry of each depthwise convolution, by the name of its weights.
        self.depthwise: dict[str, dict[str, int]] = {}

    def shape(self, index: int) -> list[int]:
        return [int(size) for size in self.graph.Tensors(index).ShapeAsNumpy()]

    def constant(self, index: int) -> Array:
        if index in self.constants:
            return self.constants[index]
        tensor = self.graph.Tensors(index)
        values = self.model.Buffers(tensor.Buffer()).DataAsNumpy().view(TYPES[tensor.Type()])
        sparsity = tensor.Sparsity()
        return densify(values, self.shape(index), sparsity) if sparsity else np.reshape(values, self.shape(index))

    def store(self, values: Array) -> str:
        name = f"c{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return self.node("Cast", [name], to=onnx.TensorProto.FLOAT) if values.dtype == np.float16 else name

    def node(self, kind: str, inputs: list[str], **attributes: Any) -> str:
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def padding(self, source: int, result: int, kernel: list[int], strides: list[int]) -> list[int]:
        """Odd padding puts its extra pixel at the end."""
        sizes = zip(self.shape(source)[1:3], self.shape(result)[1:3], kernel, strides, strict=True)
        totals = [max((after - 1) * stride + side - before, 0) for before, after, side, stride in sizes]
        return [total // 2 for total in totals] + [total - total // 2 for total in totals]

    def activate(self, name: str, settings: Any) -> str:
        match settings.FusedActivationFunction():
            case tflite.ActivationFunctionType.RELU:
                return self.node("Relu", [name])
            case tflite.ActivationFunctionType.RELU6:
                return self.node("Clip", [name, *(self.store(np.array(limit, np.float32)) for limit in (0, 6))])
        return name

    def convolve(self, operator: Any, inputs: list[int], result: int, *, is_depthwise: bool) -> str:
        settings = options(operator, tflite.DepthwiseConv2DOptions if is_depthwise else tflite.Conv2DOptions)
        weights = self.constant(inputs[1]).transpose([3, 0, 1, 2] if is_depthwise else CHANNELS_FIRST)
        strides = [settings.StrideH(), settings.StrideW()]
        source, more = self.padded.get(inputs[0], (inputs[0], [0] * 4))
        own = self.padding(inputs[0], result, list(weights.shape[2:]), strides)
        pads = [a + b for a, b in zip(own, more, strict=True)]
        operands = [f"t{source}", self.store(weights), self.store(self.constant(inputs[2]))]
        if is_depthwise:
            self.depthwise[operands[1]] = {
                "input_side": self.shape(source)[1],
                "output_side": self.shape(result)[1],
                "kernel_side": weights.shape[2],
                "stride": strides[0],
                "padding": pads[0],
            }
        group = weights.shape[0] if is_depthwise else 1
        convolved = self.node("Conv", operands, kernel_shape=weights.shape[2:], strides=strides, pads=pads, group=group)
        return self.activate(convolved, settings)

    def convert(self, kind: str, operator: Any, inputs: list[int], result: int) -> str:
        names, shape = [f"t{index}" for index in inputs], self.shape(result)
        match kind:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                return self.convolve(operator, inputs, result, is_depthwise=kind != "CONV_2D")
            case "ADD":
                return self.activate(self.node("Add", names), options(operator, tflite.AddOptions))
            case "RELU" | "LOGISTIC":
                return self.node("Relu" if kind == "RELU" else "Sigmoid", names)
            case "PRELU":
                return self.node("PRelu", [names[0], self.store(self.constant(inputs[1]).reshape(-1, 1, 1))])
            case "MAX_POOL_2D":
                pool = options(operator, tflite.Pool2DOptions)
                kernel, strides = [pool.FilterHeight(), pool.FilterWidth()], [pool.StrideH(), pool.StrideW()]
                pads = self.padding(inputs[0], result, kernel, strides)
                return self.node("MaxPool", names, kernel_shape=kernel, strides=strides, pads=pads)
            case "MEAN":
                return self.node("Flatten", [self.node("GlobalAveragePool", names[:1])])
            case "FULLY_CONNECTED":
                weights, bias = (self.store(self.constant(index)) for index in inputs[1:])
                return self.node("Gemm", [names[0], weights, bias], transB=1)
            case "PAD":
                edges = self.constant(inputs[1])[CHANNELS_FIRST].T
                if not edges[:, :2].any():
                    self.padded[result] = (inputs[0], edges[:, 2:].ravel().tolist())
                return self.node("Pad", [names[0], self.store(edges.ravel().astype(np.int64))])
            case "RESIZE_BILINEAR":
                sizes = self.store(np.array(shape, np.int64)[CHANNELS_FIRST])
                return self.node("Resize", [names[0], "", "", sizes], mode="linear")
            case "DEPTH_TO_SPACE":
                return self.node("DepthToSpace", names, blocksize=shape[1] // self.shape(inputs[0])[1])
            case "RESHAPE":
                last = self.node("Transpose", names[:1], perm=[0, 2, 3, 1])
                return self.node("Reshape", [last, self.store(np.array(shape, np.int64))])
            case "CONCATENATION":
                axis = options(operator, tflite.ConcatenationOptions).Axis() % len(shape)
                return self.node("Concat", names, axis=CHANNELS_FIRST.index(axis) if len(shape) == 4 else axis)
        raise SystemExit(f"no conversion for {kind}")

    def describe(self, index: int) -> onnx.ValueInfoProto:
        shape = self.shape(index)
        sizes = [shape[axis] for axis in CHANNELS_FIRST] if len(shape) == 4 else shape
        return helper.make_tensor_value_info(f"t{index}", onnx.TensorProto.FLOAT, sizes)

    def stages(self, graph: onnx.GraphProto) -> list[dict[str, Any]]:
        """The graph, cut at each depthwise convolution, with the tensors that cross each cut."""
        nodes = [node for node in graph.node if node.op_type != "Cast"]
        stored = {node.output[0]: node.input[0] for node in graph.node if node.op_type == "Cast"}
        last_read = {name: place for place, node in enumerate(nodes) for name in node.input}
        last_read |= {output.name: len(nodes) + 1 for output in graph.output}
        computed = {graph.input[0].name, *(node.output[0] for node in nodes)}
        cuts = [place for place, node in enumerate(nodes) if self.depthwise.keys() & set(node.input)]
        stages = []
        for start, end in zip([0, *(cut + 1 for cut in cuts)], [*cuts, len(nodes)], strict=True):
            made = {node.output[0] for node in nodes[start:end]}
            read = sorted({name for node in nodes[start:end] for name in node.input} & computed - made)
            stage: dict[str, Any] = {
                "shared": [name for name in read if last_read[name] >= end],
                "spent": [name for name in read if last_read[name] < end],
                "outputs": sorted(name for name in made if last_read[name] >= end),
            }
            if end < len(nodes):
                (source, *constants), (result,) = nodes[end].input, nodes[end].output
                stage["convolution"] = {
                    "source": source,
                    "is_last_reader": last_read[source] == end,
                    "result": result,
                    "constants": [stored.get(name, name) for name in constants],
                    "shape": self.depthwise[constants[0]],
                }
            stages.append(stage)
        return stages

    def encode(self, kept: list[int]) -> bytes:
        outputs = [self.graph.Outputs(place) for place in kept]
        for operator in map(self.graph.Operators, range(self.graph.OperatorsLength())):
            kind = tflite.opcode2name(self.model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
            inputs, result = operator.InputsAsNumpy().tolist(), operator.Outputs(0)
            if kind in ("DEQUANTIZE", "DENSIFY"):
                self.constants[result] = self.constant(inputs[0])
            elif kind != "TRANSPOSE_CONV":
                self.convert(kind, operator, inputs, result)
                self.nodes[-1].output[0] = f"t{result}"
        needed = {f"t{index}" for index in outputs}
        for node in reversed(self.nodes):
            needed.update(node.input if node.output[0] in needed else [])
        graph = helper.make_graph(
            [node for node in self.nodes if node.output[0] in needed],
            "model",
            [self.describe(self.graph.Inputs(0))],
            [self.describe(index) for index in outputs],
            [tensor for tensor in self.initializers if tensor.name in needed],
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        helper.set_model_props(model, {"stages": json.dumps(self.stages(graph))})
        onnx.checker.check_model(model, full_check=True)
        return bytes(model.SerializeToString())


def main() -> None:
    for name, (source, kept) in MODELS.items():
        converted = Converter((Path(sys.argv[1]) / source).read_bytes()).encode(kept)
        path = Path(__file__).parents[2] / f"assets/{name}.onnx.gz"
        path.write_bytes(gzip.compress(converted, mtime=0))


if __name__ == "__main__":
    main()
