import numpy as np
import pytest

from bot.worker.inputs import generated, shapes


@pytest.mark.parametrize(
    ("axes", "shape"),
    [
        (["batch_size", "sequence_length"], [1, 128]),
        (["N", 3, "height", "width"], [1, 3, 224, 224]),
        ([None, None, None, None], [1, 3, 224, 224]),
        (["unk__1", "unk__2", "unk__3", 3], [1, 224, 224, 3]),
        ([-1, 80, 3000], [1, 80, 3000]),
    ],
)
def test_default_sizes(axes, shape):
    assert shapes.resolve({"x": axes}, {}, {}, {}) == {"x": shape}


def test_a_decoders_mask_covers_its_cache():
    signature = {
        "input_ids": ["batch_size", "sequence_length"],
        "past_key_values.0.key": ["batch_size", 12, "past_sequence_length", 64],
        "attention_mask": ["batch_size", "past_sequence_length + 1"],
    }
    assert shapes.resolve(signature, {}, {}, {})["attention_mask"] == [1, 128]
    dims = {"past_sequence_length": 30, "sequence_length": 2}
    assert shapes.resolve(signature, dims, {}, {})["attention_mask"] == [1, 32]


@pytest.mark.parametrize(
    ("name", "bounds", "values"),
    [
        ("input_ids", None, set(range(1, 8))),
        ("attention_mask", None, {1}),
        ("token_type_ids", None, {0}),
        ("position_ids", None, set(range(200))),
        ("input_lengths", None, {200}),
        ("input_ids", [10, 12], {10, 11, 12}),
    ],
)
def test_integer_inputs_are_valid_and_seeded(name, bounds, values):
    first, second = (
        generated.generate(name, "tensor(int64)", [2, 200], bounds, 200) for _ in range(2)
    )
    assert (first.dtype, set(first.flat)) == (np.int64, values)
    assert np.array_equal(first, second)
