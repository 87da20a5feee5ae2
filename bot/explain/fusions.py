"""What ONNX Runtime's fused and quantised operators stand for."""

from dataclasses import dataclass

from bot.results.explanation import Kind

ACTIVATIONS = "Relu LeakyRelu Clip Sigmoid HardSigmoid HardSwish Tanh"
QUANTISED = {
    "MatMul": "MatMulInteger MatMulIntegerToFloat DynamicQuantizeMatMul MatMulNBits QGemm "
    "QLinearMatMul",
    "Conv": "ConvInteger QLinearConv",
    "LSTM": "DynamicQuantizeLSTM",
    "Attention": "QAttention",
}
VARIANTS = {
    "MatMul": "Gemm FusedGemm FusedMatMul",
    "Conv": "FusedConv NhwcConv NhwcFusedConv",
    "Gelu": "BiasGelu FastGelu",
    "LayerNormalization": "SkipLayerNormalization EmbedLayerNormalization",
    "SimplifiedLayerNormalization": "SkipSimplifiedLayerNormalization RMSNormalization",
    "Attention": "MultiHeadAttention GroupQueryAttention",
}
_FAMILIES = {
    variant: plain
    for table in (QUANTISED, VARIANTS)
    for plain, variants in table.items()
    for variant in variants.split()
}


def family(op_type: str) -> str:
    """The plain operator whose work this one does."""
    return _FAMILIES.get(op_type, op_type.removeprefix("QLinear"))


@dataclass(frozen=True)
class Fusion:
    """Lost where one of `fused` has gone and one of `signs` has come, with any of `parts`."""

    fused: set[str]
    signs: set[str]
    parts: set[str]
    kind: Kind


def _fusion(fused: str, signs: str, parts: str = "", kind: Kind = Kind.FUSION) -> Fusion:
    return Fusion(set(fused.split()), set(signs.split()), {*signs.split(), *parts.split()}, kind)


FUSIONS = [
    _fusion(
        " ".join(QUANTISED.values()),
        "MatMul Gemm FusedGemm FusedMatMul Conv FusedConv LSTM Attention",
        f"QuantizeLinear DequantizeLinear Add ReorderInput ReorderOutput {ACTIVATIONS}",
        Kind.QUANTISATION,
    ),
    _fusion(
        f"Attention {VARIANTS['Attention']}",
        "Softmax",
        "MatMul FusedMatMul Gemm Add Mul Div Sub Where Reshape Transpose Split Unsqueeze Cast",
    ),
    _fusion(
        f"LayerNormalization SimplifiedLayerNormalization {VARIANTS['LayerNormalization']} "
        + VARIANTS["SimplifiedLayerNormalization"],
        "ReduceMean",
        "Sub Pow Add Sqrt Reciprocal Div Mul Cast",
    ),
    _fusion(f"Gelu {VARIANTS['Gelu']}", "Erf", "Add Mul Div"),
    _fusion("Gelu FastGelu", "Tanh", "Add Mul Pow"),
    _fusion("QuickGelu", "Sigmoid", "Mul"),
    _fusion("FusedConv NhwcFusedConv FusedGemm", ACTIVATIONS, "Add"),
    _fusion("MatMulIntegerToFloat DynamicQuantizeMatMul", "Cast", "DynamicQuantizeLinear Mul Add"),
    _fusion("BiasGelu Gemm SkipLayerNormalization SkipSimplifiedLayerNormalization", "Add"),
    _fusion("EmbedLayerNormalization", "Gather", "Add"),
    _fusion("FusedMatMul", "Mul Div Transpose"),
]
INTO_CONV = {*ACTIVATIONS.split(), "BatchNormalization"}
"""A Conv takes these in without changing its type."""
