"""Writes a recording stand-in for libcudnn from the C model alone, with no role or annotation."""

import sys
from pathlib import Path

from cudnnpp_gen.locate import locate
from cudnnpp_gen.parse import parse

NEEDS_A_GPU = {"cudnnHandle_t", "cudaStream_t"}


def definition(function):
    mode = "fake" if NEEDS_A_GPU & {each.type.base for each in function.parameters} else "real"
    named = "".join(f', Named{{"{p.name}", "{p.type}", {p.name}}}' for p in function.parameters)
    call = f'enter<decltype({function.name})>("{function.name}", Mode::{mode}{named})'
    return f"{function} {{ return {call}; }}\n"


def main(output, cudnn, *cuda_includes):
    header = parse(locate(Path(cudnn), [Path(each) for each in cuda_includes]))
    names = ", ".join(f'"{name}"' for name in header.functions)
    Path(output).write_text(
        '#include "stand_in/fake/enter.hpp"\n'
        "using namespace stand_in;\n"
        f"std::vector<std::string> stand_in::function_names() {{ return {{{names}}}; }}\n"
        + "".join(map(definition, header.functions.values()))
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
