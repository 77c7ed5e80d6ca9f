"""The cudnnpp-gen command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from . import notes, output, report
from .classify import classify
from .errors import GeneratorError
from .locate import locate
from .parse import parse
from .render import render

_PLACE = "a prefix, an include folder or cudnn.h"


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (GeneratorError, OSError) as error:
        print(f"cudnnpp-gen: error: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    inputs = argparse.ArgumentParser(add_help=False)
    for flag, metavar, purpose in (
        ("--cuda-include", "DIR", "folder of the CUDA headers (default: found; may be repeated)"),
        ("--annotations", "FILE", "an annotation file of your own (may be repeated)"),
    ):
        inputs.add_argument(
            flag, type=Path, action="append", default=[], metavar=metavar, help=purpose
        )
    inputs.add_argument(
        "--compiler-include", type=Path, metavar="DIR", help="folder of stddef.h (default: found)"
    )

    parser = argparse.ArgumentParser(prog="cudnnpp-gen", description="C++20 bindings for cuDNN.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    generate = commands.add_parser("generate", parents=[inputs], help="write the C++ library")
    generate.add_argument("--cudnn", type=Path, required=True, metavar="PATH", help=_PLACE)
    generate.add_argument("--out", type=Path, required=True, metavar="DIR", help="output folder")
    generate.add_argument(
        "--strict", action="store_true", help="fail if a function lacks an annotation"
    )
    generate.add_argument("--check", action="store_true", help="compare with DIR; write nothing")
    generate.set_defaults(run=_generate)
    return parser


def _generate(options: argparse.Namespace) -> None:
    header = parse(locate(options.cudnn, options.cuda_include, options.compiler_include))
    api = classify(header, notes.load(header, options.annotations))
    missing = report.missing_annotations(api.unchecked)
    if missing and options.strict:
        raise GeneratorError(f"these functions need an annotation:\n{missing}")
    files = render(api)
    if not options.check:
        output.write(options.out, files)
    elif outdated := output.differences(options.out, files):
        listed = "".join(f"\n  {name}" for name in outdated)
        raise GeneratorError(f"{options.out} is out of date:{listed}")
    print(report.summary(api))
    if missing:
        print(f"In cudnnpp::unchecked until they are annotated:\n{missing}")
