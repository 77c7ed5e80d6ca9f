from cudnnpp_gen.c_model import Type
from cudnnpp_gen.locate import locate
from cudnnpp_gen.parse import parse


def parsed(work, additions):
    return parse(locate(work.header(additions)))


def test_types_keep_their_written_form(work):
    header = parsed(work, "size_t cudnnUse(const int a[], float *const b, const void **c, size_t);")
    function = header.functions["cudnnUse"]
    assert function.result == Type("size_t")
    assert [(each.name, each.type) for each in function.parameters] == [
        ("a", Type("int", 1, const=True, array=True)),
        ("b", Type("float", 1)),
        ("c", Type("void", 2, const=True)),
        ("argument4", Type("size_t")),
    ]


def test_a_second_name_for_a_type_is_the_same_type(work):
    header = parsed(
        work,
        "typedef cudnnDataType_t cudnnKind_t; typedef cudnnKind_t cudnnSort_t;"
        "typedef cudnnTensorDescriptor_t cudnnImage_t;"
        "void cudnnUse(cudnnSort_t *sort, const cudnnImage_t image);",
    )
    assert [each.type for each in header.functions["cudnnUse"].parameters] == [
        Type("cudnnDataType_t", 1),
        Type("cudnnTensorDescriptor_t", const=True),
    ]
    assert not {"cudnnKind_t", "cudnnSort_t", "cudnnImage_t"} & {*header.enums, *header.handles}


def test_only_numeric_macros_are_constants(work):
    macros = {
        "NEGATIVE": " (-1)",
        "FLAG": " (1U << CUDNN_DIM_MAX)",
        "SMALL": " 1e-5",
        "CALLED": "() 1",
        "TEXT": ' "9"',
        "EMPTY": "",
    }
    header = parsed(work, "".join(f"#define CUDNN_{name}{text}\n" for name, text in macros.items()))
    assert header.constants[-4:] == ("CUDNN_DIM_MAX", "CUDNN_NEGATIVE", "CUDNN_FLAG", "CUDNN_SMALL")
    assert "CUDNN_CALLED" in header.macros
