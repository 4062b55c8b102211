"""ONNX models, beside ONNX Runtime."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
import skl2onnx
from converting import predict
from onnx import numpy_helper, parser
from onnxruntime import quantization
from skl2onnx.common.data_types import FloatTensorType, StringTensorType
from sklearn import datasets, ensemble, linear_model, preprocessing
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

import lutc
from lutc.onnx import convert

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

IMAGES = np.random.default_rng(0).random((260, 2, 5, 6), np.float32)
SAMPLES, UNSEEN = IMAGES[:200], IMAGES[200:]


def network(body: str, **shapes: Any) -> onnx.ModelProto:
    """A shape stands for random weights."""
    model = parser.parse_model(
        '<ir_version: 10, opset_import: ["": 21]>'
        f"network (float[N, 2, 5, 6] x) => (float[N, K] y) {{ {body} }}"
    )
    random = np.random.default_rng(1)
    for name, shape in shapes.items():
        is_shape = isinstance(shape, tuple)
        values = random.normal(0, 0.4, shape).astype(np.float32) if is_shape else shape
        model.graph.initializer.append(numpy_helper.from_array(np.asarray(values), name))
    return model


def run(model: onnx.ModelProto, rows: Any) -> Any:
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": rows})[0]


def assert_close(model: onnx.ModelProto, layers: int, tolerance: float = 0.02) -> None:
    converted = convert(model, SAMPLES, output="score", tolerance=tolerance)
    expected = run(model, UNSEEN)
    errors = np.abs(predict(converted, UNSEEN).reshape(expected.shape) - expected)
    assert errors.max() <= min(converted.max_error, 2 * tolerance) and np.ptp(expected) > 0.2
    assert sum(knob.endswith("activations") for knob in converted.widths) == layers


@pytest.mark.parametrize(
    "window",
    [
        "Conv<strides=[2, 1], pads=[1, 0, 0, 2]>(x, full, bias)",
        "Conv<dilations=[2, 1], group=2>(x, half)",
        'Conv<auto_pad="SAME_LOWER", strides=[2, 2]>(x, full)',
        "AveragePool<kernel_shape=[3, 2], pads=[1, 1, 1, 0], strides=[2, 2], ceil_mode=1>(x)",
        "AveragePool<kernel_shape=[3, 3], pads=[1, 1, 1, 1], count_include_pad=1>(x)",
        "GlobalAveragePool(x)",
        "ReduceSum<keepdims=0>(x, last)",
        "Transpose<perm=[0, 3, 1, 2]>(x)",
        "Pad(x, pads, fill)",
        'Pad<mode="reflect">(x, pads)',
        "Concat<axis=2>(x, x)",
        "MatMul(x, matrix)",
        "BatchNormalization(x, two, two, two, variance)",
    ],
)
def test_linear_operators_take_no_layer(window: str) -> None:
    constants = {
        "full": (4, 2, 2, 3),
        "half": (4, 1, 2, 2),
        "bias": (4,),
        "matrix": (6, 2),
        "two": (2,),
        "variance": np.array([0.5, 2], np.float32),
        "last": [-1],
        "pads": [0, 0, 1, 0, 0, 0, 0, 2],
        "fill": np.float32(0.5),
    }
    used = {name: each for name, each in constants.items() if name in window}
    assert_close(network(f"a = {window} y = Flatten(a)", **used), layers=0)


@pytest.mark.parametrize(
    "activation",
    [
        "b = Relu(a)",
        "b = Clip(a, low, high)",
        "b = LeakyRelu<alpha=0.2>(a)",
        "b = PRelu(a, slopes)",
        "b = Tanh(a)",
        "b = Gelu(a)",
        "s = Sigmoid(a) b = Mul(a, s)",
        "c = Div(a, high) e = Erf(c) f = Add(e, high) g = Mul(a, f) b = Mul(g, low)",
        "c = Add(a, high) d = Clip(c, low, high) b = Mul(a, d)",
        "c = Greater(a, low) d = Neg(a) b = Where(c, a, d)",
        "c = Neg(a) d = Relu(c) b = Sub(high, d)",
    ],
)
def test_any_elementwise_chain_is_one_layer(activation: str) -> None:
    model = network(
        f"a = Conv<strides=[2, 2], pads=[1, 1, 0, 0]>(x, kernels) {activation} "
        "flat = Flatten(b) y = Gemm<transB=1>(flat, dense)",
        kernels=(2, 2, 3, 3),
        dense=(3, 12),
        slopes=(2, 1, 1),
        low=np.float32(-0.5),
        high=np.float32(0.75),
    )
    assert_close(model, layers=1)


@pytest.mark.parametrize(
    ("body", "layers"),
    [
        ("b = Relu(a) c = MaxPool<kernel_shape=[2, 2], strides=[2, 2]>(b)", 1),
        ("b = MaxPool<kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 0, 0]>(a) c = Relu(b)", 2),
        (
            "b = Relu(a) d = Conv<pads=[0, 0, 1, 1]>(b, second) e = Add(d, b) f = Relu(e) "
            "c = GlobalMaxPool(f)",
            2,
        ),
    ],
)
def test_pooling_and_residual_sums(body: str, layers: int) -> None:
    model = network(
        f"a = Conv(x, first) {body} size = Shape<end=1>(c) shape = Concat<axis=0>(size, rest) "
        "y = Reshape(c, shape)",
        first=(2, 2, 2, 3),
        second=(2, 2, 2, 2),
        rest=[-1],
    )
    assert_close(model, layers)


@pytest.mark.parametrize("form", list(quantization.QuantFormat))
def test_quantised_models(form: Any, tmp_path: Path) -> None:
    model = network(
        "a = Conv(x, kernels, bias) b = Relu(a) "
        "c = MaxPool<kernel_shape=[2, 2], strides=[2, 2]>(b) "
        "flat = Flatten(c) scores = Gemm<transB=1>(flat, dense, three) y = Softmax(scores)",
        kernels=(2, 2, 2, 3),
        bias=(2,),
        dense=(3, 8),
        three=(3,),
    )

    class Reader:
        batches = iter([{"x": SAMPLES}])

        def get_next(self) -> Any:
            return next(self.batches, None)

    path = tmp_path / "quantised.onnx"
    uint8 = quantization.QuantType.QUInt8
    quantization.quantize_static(
        model, path, Reader(), form, per_channel=True, activation_type=uint8
    )
    converted = convert(path, SAMPLES, output="probability", tolerance=0.02)
    assert np.abs(predict(converted, UNSEEN) - run(onnx.load(path), UNSEEN)).max() <= 0.03
    # The client does the first rounding, and none is repeated after pooling or flattening.
    assert "x: [u8; 60]" in converted.source and "layer4" not in converted.source


WINE, CULTIVAR = datasets.load_wine(return_X_y=True)


@pytest.mark.parametrize("labels", [CULTIVAR * 10, np.where(CULTIVAR == 1, "yes", "no")])
@pytest.mark.parametrize(
    "last",
    [
        linear_model.LogisticRegression(),
        linear_model.Perceptron(),
        MLPClassifier((6,), random_state=0),
        ensemble.RandomForestClassifier(4, max_depth=3, random_state=0),
        ensemble.GradientBoostingClassifier(n_estimators=3, random_state=0),
    ],
)
def test_files_from_skl2onnx(last: Any, labels: Any) -> None:
    rows = WINE.astype(np.float32)
    model = make_pipeline(preprocessing.StandardScaler(), last).fit(rows[::2], labels[::2])
    exported = skl2onnx.convert_sklearn(model, initial_types=[("X", FloatTensorType([None, 13]))])
    assert np.mean(predict(convert(exported, rows[::2]), rows) == model.predict(rows)) >= 0.99
    if hasattr(model, "predict_proba"):
        shares = predict(convert(exported, rows[::2], output="probability"), rows)
        assert np.abs(shares - model.predict_proba(rows)).max() < 0.02


def test_a_file_with_an_input_for_each_column() -> None:
    frame = pd.DataFrame({"pH value": WINE[:, 0], "kind": np.array(["a", "b", "c"])[CULTIVAR]})
    frame.loc[::7, "pH value"] = np.nan
    steps = make_column_transformer(
        (make_pipeline(SimpleImputer(), preprocessing.StandardScaler()), [0]),
        (preprocessing.OneHotEncoder(), [1]),
    )
    model = make_pipeline(steps, linear_model.Ridge()).fit(frame, WINE[:, 12])
    types = [("pH value", FloatTensorType([None, 1])), ("kind", StringTensorType([None, 1]))]
    converted = convert(skl2onnx.convert_sklearn(model, initial_types=types), frame)
    assert np.abs(predict(converted, frame) - model.predict(frame)).max() <= converted.max_error < 4
    assert "kind_b: u1" in converted.source


def test_the_later_operator_for_trees() -> None:
    model = parser.parse_model("""
        <ir_version: 10, opset_import: ["": 21, "ai.onnx.ml": 5]>
        trees (float[N, 2] x) => (float[N, 1] y) {
            y = ai.onnx.ml.TreeEnsemble<n_targets=1, tree_roots=[0], nodes_featureids=[0, 1],
                nodes_modes=uint8[2] {2, 3}, nodes_splits=float[2] {0.5, 0.25},
                nodes_truenodeids=[1, 1], nodes_trueleafs=[0, 1], nodes_falsenodeids=[0, 2],
                nodes_falseleafs=[1, 1], leaf_targetids=[0, 0, 0],
                leaf_weights=float[3] {3, 5, 9}>(x)
        }""")
    converted = convert(model, SAMPLES[:, :, 0, 0])
    assert predict(converted, [[0.4, 1], [0.5, 0.26], [0.5, 0.25]]).tolist() == [3, 5, 9]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("y = LpNormalization(x)", "the operator LpNormalization"),
        (
            "a = Transpose<perm=[0, 1, 3, 2]>(x) y = MatMul(x, a)",
            "MatMul where its input 'a' depends",
        ),
        ("a = Softmax<axis=1>(x) y = Flatten(a)", "Softmax unless it goes over all"),
        ("a = Flatten(x) b = Softmax(a) y = Relu(b)", "Relu after probabilities"),
        ("a = Flatten(x) b = Relu(a) c = Flatten(b) y = Mul(a, c)", "Mul of two different tensors"),
    ],
)
def test_other_operators_are_refused_by_name(body: str, words: str) -> None:
    with pytest.raises(lutc.Error, match=words):
        convert(network(body), SAMPLES)


def test_bad_files_are_refused(tmp_path: Path) -> None:
    with pytest.raises(lutc.Error, match="cannot read .*: No such file"):
        convert(tmp_path / "model.onnx", SAMPLES)
    for content in (b"", b"not a model"):
        (tmp_path / "model.onnx").write_bytes(content)
        with pytest.raises(lutc.Error, match="is not a valid ONNX model"):
            convert(tmp_path / "model.onnx", SAMPLES)


ONE_SCORE: dict[str, Any] = {"dense": (60, 1), "scale": np.float32(1 / 255), "zero": np.uint8(0)}


@pytest.mark.parametrize(
    "ending",
    [
        "y = Sigmoid(s)",
        "p = Sigmoid(s) y = Flatten(p)",
        "p = Sigmoid(s) q = QuantizeLinear(p, scale, zero) y = DequantizeLinear(q, scale, zero)",
        "t = Tanh(s) y = Sigmoid(t)",
    ],
)
def test_a_last_sigmoid_is_applied_once(ending: str) -> None:
    model = network(f"a = Flatten(x) s = MatMul(a, dense) {ending}", **ONE_SCORE)
    model.opset_import[0].version = 13
    for output in ("probability", "score"):
        results = predict(convert(model, SAMPLES, output=output, tolerance=0.01), UNSEEN)
        assert np.abs(results.reshape(60, -1)[:, -1:] - run(model, UNSEEN)).max() < 0.02


def test_other_probabilities_are_not_taken_for_logits() -> None:
    model = network("a = Flatten(x) s = MatMul(a, dense) y = HardSigmoid(s)", **ONE_SCORE)
    with pytest.raises(lutc.Error, match="logits or probabilities"):
        convert(model, SAMPLES, output="class")


def test_a_fixed_number_of_rows() -> None:
    model = network("a = Reshape(x, shape) y = MatMul(a, dense)", shape=[60, 60], dense=(60, 2))
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_value = 60
    assert_close(model, layers=0)


def test_a_client_sees_no_gain_of_a_quantised_model() -> None:
    model = network(
        "a = Flatten(x) b = Mul(a, gains) q = QuantizeLinear(b, scale, zero) "
        "c = DequantizeLinear(q, scale, zero) y = MatMul(c, dense)",
        gains=np.linspace(0.5, 1, 60, dtype=np.float32),
        **ONE_SCORE,
    )
    features = convert(model, SAMPLES, tolerance=0.05).preprocessor.features
    assert not any(each.column.steps for each in features)


def test_quantised_products_and_concatenations() -> None:
    both = "scale, zero"
    model = network(
        f"a = Flatten(x) q = QuantizeLinear(a, {both}) "
        f"s = com.microsoft.QLinearSigmoid(q, {both}, {both}) "
        f"m = com.microsoft.QLinearMul(q, {both}, s, {both}, {both}) "
        f"j = com.microsoft.QLinearConcat<axis=1>({both}, m, {both}, q, {both}) "
        f"c = DequantizeLinear(j, {both}) y = MatMul(c, dense)",
        **ONE_SCORE | {"dense": (120, 1)},
    )
    model.opset_import.add(domain="com.microsoft", version=1)
    converted = convert(model, SAMPLES, tolerance=0.05)
    assert np.abs(predict(converted, UNSEEN) - run(model, UNSEEN)[:, 0]).max() < 0.1
