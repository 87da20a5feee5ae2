"""Models with branches, loops and caches, written in ONNX's text form."""

import numpy as np
from onnx import helper, parser

from support.models import WIDTH, constant

SQUARE = f"float[{WIDTH}, {WIDTH}]"


def parsed(text, seed=0):
    """It may use the square weight `W`."""
    model = parser.parse_model(f'<ir_version: 9, opset_import: ["": 17]> test {text}')
    weight = np.random.default_rng(seed).standard_normal((WIDTH, WIDTH), "f") / 10
    model.graph.initializer.append(constant("W", weight))
    return model


def chain(source, result, length):
    """That many products, each of the one before."""
    text = ""
    for left in reversed(range(length)):
        made = f"{result}{left or ''}"
        text, source = f"{text} {made} = MatMul({source}, W)", made
    return text


def plain(length, result="y"):
    return parsed(f"({SQUARE} x) => ({SQUARE} {result}) {{ {chain('x', result, length)} }}")


def as_function(model):
    """With all its nodes in a local function."""
    graph, opsets = model.graph, model.opset_import
    inputs = [*(item.name for item in graph.input), "W"]
    model.functions.append(helper.make_function("own", "All", inputs, ["y"], graph.node, opsets))
    opsets.add(domain="own", version=1)
    del graph.node[:]
    graph.node.add(domain="own", op_type="All", input=inputs, output=["y"])
    return model


def branching(given, condition, taken=1, other=1, seed=0):
    """`condition` computes `go` from `x` and the input that is `given`."""
    text = f"""({SQUARE} x, {given}) => ({SQUARE} y) {{
        {condition}
        y = If(go) <then_branch = yes () => (a) {{ {chain("x", "a", taken)} }},
                    else_branch = no () => (b) {{ {chain("x", "b", other)} }}> }}"""
    return parsed(text, seed)


def moded(taken=1, other=1, seed=0):
    """Takes its first branch where `mode` is 7, which no generated input is."""
    condition = "seven = Constant<value_int=7>() go = Equal(mode, seven)"
    return branching("int64 mode", condition, taken, other, seed)


def gated(taken=1, seed=0):
    """Takes its first branch where the float `level` is over 5."""
    condition = "five = Constant<value_float=5.0>() go = Greater(level, five)"
    return branching("float level", condition, taken, seed=seed)


def counted(length):
    return parsed(f"""({SQUARE} x, int64 trips) => ({SQUARE} y) {{
        y = Loop(trips, , x) <body = each (int64 i, bool go, {SQUARE} a) => (bool on, {SQUARE} b) {{
            on = Identity(go) {chain("a", "b", length)} }}> }}""")


def filtering(length):
    """Works on the rows whose score is over 5, as a detector works on its boxes."""
    return parsed(f"""({SQUARE} x, float[{WIDTH}] score) => (float[kept, {WIDTH}] y) {{
        five = Constant<value_float=5.0>()
        chosen = Greater(score, five)
        rows = Compress<axis=0>(x, chosen) {chain("rows", "y", length)} }}""")


def decoder(prompt=1, step=1, length="sequence_length", seed=0):
    """It fails unless its mask and its last position fit the cache and the tokens."""
    cache = f"float[batch, 1, {{}}, {WIDTH}]"
    text = f"""(int64[batch, {length}] input_ids, int64[batch, total_length] attention_mask,
        int64[batch, {length}] position_ids, {cache.format("past_sequence_length")} past_key,
        bool[1] use_cache_branch)
        => ({SQUARE} work, {cache.format("total_length")} present_key, mixed, fits) {{
        one = Constant<value_ints=[1]>()
        embedded = Gather(W, input_ids)
        new = Unsqueeze(embedded, one)
        present_key = Concat<axis=2>(past_key, new)
        mask = Cast<to=1>(attention_mask)
        mixed = MatMul(mask, present_key)
        last = ReduceMax(position_ids)
        total = ReduceSum(attention_mask)
        gap = Sub(total, last)
        pair = Constant<value_ints=[0, 0]>()
        fits = Gather(pair, gap)
        mean = ReduceMean(embedded)
        x = Mul(W, mean)
        square = Constant<value_ints=[{WIDTH}, {WIDTH}]>()
        start = Reshape(x, square)
        work = If(use_cache_branch) <
            then_branch = cached () => (a) {{ {chain("start", "a", step)} }},
            else_branch = whole () => (b) {{ {chain("start", "b", prompt)} }}> }}"""
    return parsed(text.replace("mixed, fits", "float[?, ?, ?, ?] mixed, int64[1, 1] fits"), seed)


def exported(encoder=1, prompt=1, step=1, shift=0.0):
    """An encoder and two decoders, by optimum's names. Each fails unless fed by the one before."""
    ids, mask = "int64[batch, length] input_ids", "int64[batch, encoder_length] {}attention_mask"
    hidden, cache = f"float[batch, encoder_length, {WIDTH}]", f"float[batch, {{}}, {WIDTH}]"
    own, fed = cache.format("total"), f"{mask.format('encoder_')}"

    def work(length):
        """Leaves `out`, which has the mask's and the states' lengths in common."""
        return f"""new = Gather(W, input_ids) mask = Cast<to=1>(encoder_attention_mask)
            mixed = MatMul(mask, states) x = Mul(W, mixed) {chain("x", "logits", length)}"""

    texts = {
        "encoder_model": f"""(int64[batch, encoder_length] input_ids, {mask.format("")})
            => ({hidden} last_hidden_state) {{
            new = Gather(W, input_ids) mean = ReduceMean(new) x = Mul(W, mean)
            {chain("x", "y", encoder)} made = ReduceMean(y) shift = Constant<value_float={shift}>()
            last_hidden_state = Sum(new, made, shift) }}""",
        "decoder_model": f"""({ids}, {fed}, {hidden} encoder_hidden_states)
            => (float[?, ?, ?] logits, {own} present_decoder, {hidden} present_encoder) {{
            states = Identity(encoder_hidden_states) {work(prompt)}
            present_decoder = Identity(new) present_encoder = Identity(states) }}""",
        "decoder_with_past_model": f"""(int64[batch, 1] input_ids, {fed},
            {cache.format("past_length")} past_decoder, {cache.format("encoder_out")} past_encoder)
            => (float[?, ?, ?] logits, {own} present_decoder) {{
            states = Identity(past_encoder) {work(step)}
            present_decoder = Concat<axis=1>(past_decoder, new) }}""",
    }
    return {f"t5/{name}.onnx": parsed(text) for name, text in texts.items()}
