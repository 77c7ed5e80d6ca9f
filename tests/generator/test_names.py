import random
import re

import pytest

from cudnnpp_gen import names


@pytest.mark.parametrize(
    ("c_name", "expected"),
    [
        ("cudnnLRNCrossChannelForward", "lrn_cross_channel_forward"),
        ("cudnnSetTensor4dDescriptorEx", "set_tensor_4d_descriptor_ex"),
        ("cudnnGetConvolutionNdForwardOutputDim", "get_convolution_nd_forward_output_dim"),
        ("cudnnRNNBackwardData_v8", "rnn_backward_data_v8"),
        ("cudnnCTCLoss", "ctc_loss"),
        ("workSpaceSizeInBytes", "work_space_size_in_bytes"),
        ("pad_h", "pad_h"),
        ("alpha1", "alpha1"),
        ("A", "a"),
    ],
)
def test_snake_case(c_name, expected):
    assert names.snake_case(c_name) == expected


@pytest.mark.parametrize(
    ("c_name", "expected"),
    [
        ("cudnnLRNDescriptor_t", "LrnDescriptor"),
        ("cudnnRNNDataLayout_t", "RnnDataLayout"),
        ("cudnnHandle_t", "Handle"),
    ],
)
def test_pascal_case(c_name, expected):
    assert names.pascal_case(c_name) == expected


@pytest.mark.parametrize("word", ["new", "default", "not", "template", "linux", "errno"])
def test_keywords_and_common_macros_are_escaped(word):
    assert names.snake_case(word) == f"{word}_"
    assert names.constant_name(f"CUDNN_{word.upper()}") == f"{word}_"
    assert names.feature_macro(f"{word}_") == f"CUDNNPP_HAS_{word.upper()}"


def test_any_c_name_keeps_its_letters_and_digits_in_order():
    generator = random.Random(1)
    pieces = ["Get", "RNN", "4d", "Nd", "_v8", "Ex", "2", "X", "Fp16", "_", "of"]
    for _ in range(500):
        stem = "Set" + "".join(generator.choices(pieces, k=generator.randint(1, 6)))
        snake = names.snake_case(f"cudnn{stem}")
        assert re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", snake)
        assert snake.replace("_", "") == stem.replace("_", "").lower()
