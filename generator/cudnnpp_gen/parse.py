"""cudnn.h to the C model. This is the only module that knows libclang."""

import codecs
import re
from collections.abc import Container, Mapping
from pathlib import Path

from clang import cindex
from clang.cindex import Cursor, CursorKind, TranslationUnit, TypeKind

from . import c_model as c
from .errors import GeneratorError
from .locate import Sources

_VERSION_MACROS = ("CUDNN_MAJOR", "CUDNN_MINOR", "CUDNN_PATCHLEVEL")
_SHOW_DEPRECATION = "CUDNN_WARN_DEPRECATED"
_OLDEST = (7, 6)
_MOST_MIB = 16
_COMPILER_HEADERS = ("stddef.h", "stdint.h", "limits.h", "stdarg.h", "stdbool.h")
_NUMBER_OR_OPERATOR = re.compile(r"\.?\d[\w.+-]*|[-+*/%()|&~]|<<|>>")
_COMMENT = re.compile(rb"/\*.*?\*/|//[^\n]*", re.DOTALL)
_INTEGERS = (TypeKind.INT, TypeKind.UINT, TypeKind.LONG, TypeKind.ULONG)


def parse(sources: Sources) -> c.Header:
    unit = _translate(sources)
    functions: dict[str, c.Function] = {}
    typedefs: list[Cursor] = []
    macros: dict[str, list[str]] = {}
    for cursor in unit.cursor.get_children():
        name = cursor.spelling
        if name.startswith("CUDNN_") and cursor.kind == CursorKind.MACRO_DEFINITION:
            macros[name] = _replacement(cursor)
        elif name.startswith("cudnn") and cursor.kind == CursorKind.FUNCTION_DECL:
            functions[name] = _function(cursor)
        elif name.startswith("cudnn") and cursor.kind == CursorKind.TYPEDEF_DECL:
            typedefs.append(cursor)
    del macros[_SHOW_DEPRECATION]
    version = _version(sources.header, macros)
    if not functions:
        raise GeneratorError(f"{sources.header} declares no cuDNN function")
    typedefs = [each for each in typedefs if _original(each.type).spelling == each.spelling]
    return _header(version, functions, typedefs, macros)


def _translate(sources: Sources) -> TranslationUnit:
    if sources.header.stat().st_size > _MOST_MIB << 20:
        raise GeneratorError(f"{sources.header} is over {_MOST_MIB} MiB, so it is not cudnn.h")
    arguments = ["-xc", f"-D{_SHOW_DEPRECATION}", "-w", "-I", str(sources.header.parent)]
    for folder in sources.system_includes:
        arguments += ["-isystem", str(folder)]
    options = TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    try:
        unit = cindex.Index.create().parse(str(sources.header), arguments, options=options)
    except cindex.TranslationUnitLoadError as error:
        raise GeneratorError(f"libclang cannot read {sources.header}") from error
    # libclang goes on after an error, and then reads size_t as int.
    for diagnostic in unit.diagnostics:
        if diagnostic.severity >= cindex.Diagnostic.Error:
            raise GeneratorError(_explain(sources.header, diagnostic))
    for path in (Path(inclusion.include.name) for inclusion in unit.get_includes()):
        if path.name.startswith("cudnn"):
            _require_whole(sources.header.parent / path.name)
    return unit


def _require_whole(part: Path) -> None:
    """Neither fault is an error to libclang, and either would bind the wrong functions."""
    if not part.exists():  # another release's was found in the CUDA folder
        raise GeneratorError(f"{part.name} is missing from {part.parent}")
    # A cut inside the include guard is a parse error. One before it leaves only comments.
    if not _COMMENT.sub(b"", part.read_bytes().removeprefix(codecs.BOM_UTF8)).strip():
        raise GeneratorError(f"{part} is empty or cut short")


def _explain(header: Path, diagnostic: cindex.Diagnostic) -> str:
    where = diagnostic.location
    place = f"{where.file}:{where.line}: " if where.file else ""
    message = f"cannot parse {header}: {place}{diagnostic.spelling}"
    missing = re.match(r"'(.+)' file not found", diagnostic.spelling)
    if not missing or missing[1].startswith("cudnn"):
        return f"{message}\nThe header is incomplete, or is not cuDNN's."
    if missing[1] in _COMPILER_HEADERS:
        return (
            f"{message}\nPass --compiler-include with the folder that holds your C compiler's "
            "stddef.h (`cc -print-file-name=include` prints it)."
        )
    return f"{message}\nPass --cuda-include with the CUDA folder that holds {missing[1]}."


def _version(header: Path, macros: Mapping[str, list[str]]) -> c.Version:
    numbers = ["".join(macros.get(name, ())) for name in _VERSION_MACROS]
    if not all(number.isdecimal() for number in numbers):
        names = ", ".join(_VERSION_MACROS)
        raise GeneratorError(f"{header} is empty or is not cuDNN's: it must define {names}")
    version = c.Version(*map(int, numbers))
    if version < _OLDEST:
        raise GeneratorError(f"{header} is cuDNN {version}; the oldest supported release is 7.6")
    return version


def _header(
    version: c.Version,
    functions: Mapping[str, c.Function],
    typedefs: list[Cursor],
    macros: Mapping[str, list[str]],
) -> c.Header:
    enums: dict[str, c.Enum] = {}
    handles: list[str] = []
    structs: dict[str, tuple[c.Parameter, ...]] = {}
    integers: dict[str, str] = {}
    for typedef in typedefs:
        name, target = typedef.spelling, typedef.underlying_typedef_type.get_canonical()
        if target.kind == TypeKind.ENUM:
            enums[name] = _enum(typedef, target.get_declaration())
        elif target.kind == TypeKind.RECORD:
            structs[name] = tuple(
                c.Parameter(field.spelling, _type(field.type)) for field in target.get_fields()
            )
        elif target.kind in _INTEGERS:
            integers[name] = target.spelling
        elif target.get_pointee().kind in (TypeKind.RECORD, TypeKind.VOID):
            handles.append(name)
    enumerators = {each.name for enum in enums.values() for each in enum.enumerators}
    constants = _numeric_macros(macros, enumerators)
    return c.Header(
        version, functions, enums, tuple(handles), structs, integers, constants, frozenset(macros)
    )


def _numeric_macros(
    macros: Mapping[str, list[str]], enumerators: Container[str]
) -> tuple[str, ...]:
    numeric: dict[str, None] = {}
    for name, tokens in macros.items():
        if tokens and all(
            _NUMBER_OR_OPERATOR.fullmatch(token) or token in numeric or token in enumerators
            for token in tokens
        ):
            numeric[name] = None
    return tuple(numeric)


def _replacement(macro: Cursor) -> list[str]:
    """Empty for a macro that takes arguments, which is no constant."""
    name, *rest = macro.get_tokens()
    if rest and rest[0].spelling == "(" and rest[0].extent.start.offset == name.extent.end.offset:
        return []
    return [token.spelling for token in rest if token.kind != cindex.TokenKind.COMMENT]


def _original(written: cindex.Type) -> cindex.Type:
    """Sees through a second name for a cuDNN type, so that both get one C++ type."""
    declaration = written.get_declaration()
    if declaration.kind == CursorKind.TYPEDEF_DECL:
        target = declaration.underlying_typedef_type
        aliased = target.get_declaration()
        if aliased.kind == CursorKind.TYPEDEF_DECL and aliased.spelling.startswith("cudnn"):
            return _original(target)
    return written


def _deprecated(cursor: Cursor) -> bool:
    return bool(cursor.availability == cindex.AvailabilityKind.DEPRECATED)


def _enum(typedef: Cursor, declaration: Cursor) -> c.Enum:
    enumerators = tuple(
        c.Enumerator(child.spelling, child.enum_value, _deprecated(child))
        for child in declaration.get_children()
        if child.kind == CursorKind.ENUM_CONSTANT_DECL
    )
    return c.Enum(typedef.spelling, enumerators, _deprecated(typedef))


def _function(cursor: Cursor) -> c.Function:
    parameters = tuple(
        c.Parameter(argument.spelling or f"argument{position}", _type(argument.type))
        for position, argument in enumerate(cursor.get_arguments(), start=1)
    )
    return c.Function(cursor.spelling, _type(cursor.result_type), parameters, _deprecated(cursor))


def _type(written: cindex.Type) -> c.Type:
    array = written.kind in (TypeKind.INCOMPLETEARRAY, TypeKind.CONSTANTARRAY)
    # An array's const belongs to its elements, but libclang reports it on the array.
    const = array and written.is_const_qualified()
    pointers = int(array)
    if array:
        written = written.element_type
    while written.kind == TypeKind.POINTER and not written.spelling.endswith(")"):
        written = written.get_pointee()
        pointers += 1
    base = _original(written).spelling.removeprefix("const ")
    if re.search(r"\((unnamed|anonymous)", base):  # libclang's spelling holds a path
        base = "struct"
    return c.Type(base, pointers, const or written.is_const_qualified(), array)
