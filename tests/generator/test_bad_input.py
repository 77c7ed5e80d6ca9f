"""Each fault gets a message that names it and a non-zero exit, and leaves the output as it was."""

import random
import shutil

import pytest

WARP = "cudnnStatus_t cudnnWarp(const cudnnTensorDescriptor_t xDesc, int n, void *extra);\n"
TABLE = "[functions.cudnnWarp.parameters]\n"
GROUP = '[groups.Warp]\ndoc = ""\nvariable = "warp"\n'
SETTING = 'settings.n = { c_type = "int", default = "1" }'


@pytest.fixture
def refused(work, small_output):
    shutil.copytree(small_output, work.out)
    before = work.output()

    def run(cudnn, *flags):
        outcome = work.generate(cudnn, *flags)
        assert (outcome.status, outcome.out) == (1, "")
        assert work.output() == before
        return outcome.err

    return run


def test_a_missing_path(work, refused):
    assert "absent is no file or folder" in refused(work.folder / "absent")


def test_a_folder_with_no_header_lists_where_it_looked(work, refused):
    assert str(work.folder / "include/cudnn.h") in refused(work.folder)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty or is not cuDNN's"),
        ("int puts(const char *);", "is empty or is not cuDNN's"),
        ("<html>404</html>", "cudnn.h:1: "),
        ("int f();".encode("utf-16"), "UTF-16"),
        (random.Random(6).randbytes(4000), "is not cuDNN's"),
        (bytes((16 << 20) + 1), "is over 16 MiB"),
        (
            "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 1\n#define CUDNN_PATCHLEVEL 0",
            "no cuDNN fun",
        ),
        ("#define CUDNN_MAJOR 7\n#define CUDNN_MINOR 4\n#define CUDNN_PATCHLEVEL 2", "is 7.6"),
    ],
    ids=["empty", "other", "html", "utf-16", "binary", "huge", "version only", "too old"],
)
def test_a_file_that_is_no_usable_header(work, refused, content, cause):
    assert cause in refused(work.file("cudnn.h", content))


def test_a_header_cut_anywhere(work, refused, small_header):
    for length in random.Random(7).sample(range(len(small_header) - len("f\n")), 40):
        assert "is not cuDNN's" in refused(work.file("cudnn.h", small_header[:length]))


@pytest.mark.parametrize("content", ["", "/* licence */\n// more\n"])
def test_a_part_that_is_cut_before_its_first_line_of_code(work, refused, content):
    work.file("include/cudnn_part.h", content)
    assert "cudnn_part.h is empty or cut" in refused(work.header('#include "cudnn_part.h"'))


def test_a_missing_part_is_not_taken_from_another_release(work, refused):
    header = work.header('#include "cudnn_part.h"')
    assert "'cudnn_part.h' file not found" in refused(header)
    other = work.file("cuda/cudnn_part.h", "int other;").parent
    assert "cudnn_part.h is missing from" in refused(header, "--cuda-include", other)


def test_a_part_in_place_of_the_whole(work, refused):
    work.header()
    assert "pass the cudnn.h beside it" in refused(work.header(name="include/cudnn_ops.h"))


def test_missing_cuda_headers(work, refused):
    header = work.header("#include <cuda_of_the_future.h>")
    assert "--cuda-include with the CUDA folder that holds cuda_of_the_future.h" in refused(header)
    assert "absent is not a folder" in refused(header, "--cuda-include", work.folder / "absent")


def test_without_stddef_h_size_t_is_not_read_as_int(work, refused, monkeypatch):
    header = work.header()
    assert "Pass --compiler-include" in refused(header, "--compiler-include", work.folder)
    monkeypatch.setenv("PATH", str(work.folder))
    assert "'stddef.h' file not found" in refused(header)


def test_an_output_folder_that_is_a_file(work):
    work.file("out", "mine")
    outcome = work.generate(work.header())
    assert (outcome.status, work.out.read_text()) == (1, "mine")
    assert str(work.out) in outcome.err


def test_a_missing_annotation_file(work, refused):
    assert "cannot read absent.toml" in refused(work.header(), "--annotations", "absent.toml")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[functions", "own.toml is not TOML"),
        ("# café".encode("latin-1"), "own.toml is not TOML in UTF-8"),
        ("[function.cudnnWarp]", "function: Extra inputs"),
        ("functions = 3", "functions: Input should be"),
        ("[functions.cudnnWrap]", "has no cudnnWrap; did you mean cudnnWarp?"),
        (TABLE + 'exrta = { role = "output" }', "has no cudnnWarp.exrta; did you mean extra?"),
        (TABLE + 'extra = { role = "?" }', "expected tags: 'algorithm'"),
        (TABLE + 'extra = { role = "tensor" }', "descriptor: Field required"),
        (TABLE + 'extra = { role = "tensor", descriptor = "xDesc", optinal = true }', "optinal"),
        (TABLE + 'extra = { role = "tensor", descriptor = "yDesc" }', "yDesc, which is no param"),
        (TABLE + 'extra = { role = "tensor", descriptor = "n" }', "`int n` has no C++ class"),
        (TABLE + 'extra = { role = "space", size = "bytes" }', "there is no parameter bytes"),
        (TABLE + 'extra = { role = "computed", value = "n +" }', "is not an expression"),
        (TABLE + 'extra = { role = "computed", value = "m" }', "m is not a parameter"),
        (TABLE + 'extra = { role = "opaque", meaning = "", name = "a b" }', "should match"),
        (TABLE + 'extra = { role = "value" }', "`void* extra` does not fit"),
        (TABLE + 'extra = { role = "output" }', "`void* extra` does not fit"),
        (TABLE + 'extra = { role = "opaque", meaning = "", name = "n" }', "named n"),
        ('topic = { name = "t", title = "T", order = 1, match = "(" }', "regular expression"),
        (
            'topic = { name = "error", title = "T", order = 999, match = "Scale" }',
            "error.hpp is taken",
        ),
        ("data_types.CUDNN_DATA_FLOAT = { bits = -1 }", "bits: Input should be greater than 0"),
        ('support.last_eror = ["cudnnGetVersion"]', "last_eror"),
        (GROUP + 'anchor = "cudnnDataType_t"\nsettings = {}', "at least 1 item"),
        (GROUP + f'anchor = "cudnnTypo_t"\n{SETTING}', "has no cudnnTypo_t"),
    ],
)
def test_a_faulty_annotation(work, refused, content, cause):
    assert cause in refused(work.header(WARP), "--annotations", work.file("own.toml", content))


def test_two_functions_that_would_share_a_name(work, refused):
    twins = "cudnnStatus_t cudnnGetRNNSize(int n);\ncudnnStatus_t cudnnGetRnnSize(int n);\n"
    assert "would both be named get_rnn_size" in refused(work.header(twins))


def test_an_enumerator_past_int(work, refused):
    wide = "typedef enum { CUDNN_WIDE_TOP = 0x80000000u } cudnnWide_t;\n"
    assert "CUDNN_WIDE_TOP does not fit an int" in refused(work.header(wide))
