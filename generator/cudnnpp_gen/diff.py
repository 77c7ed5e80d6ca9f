"""What changed between two cuDNN releases."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from . import c_model as c

_ATTRIBUTE = "CUDNN_ATTR_"

Section = tuple[str, list[str]]
_Deprecable = TypeVar("_Deprecable", c.Function, c.Enum, c.Enumerator)


def describe(old: c.Header, new: c.Header) -> str:
    """One section for each kind of change that occurs, in the order of the headers."""
    sections = [
        f"{title} ({len(entries)}):" + "".join(f"\n  {entry}" for entry in entries)
        for title, entries in _sections(old, new)
        if entries
    ]
    return "\n\n".join([f"cuDNN {old.version} to {new.version}", *(sections or ["No changes."])])


def _sections(old: c.Header, new: c.Header) -> Iterator[Section]:
    yield from _functions(old.functions, new.functions)
    yield from _changes("Types", _types(old), _types(new))
    yield from _deprecations("Types", old.enums, new.enums)
    for noun, wanted in (("Enumerators", False), ("Attributes", True)):
        before, after = (_enumerators(header, attributes=wanted) for header in (old, new))
        yield from _changes(noun, _values(before), _values(after))
        yield from _deprecations(noun, _members(before), _members(after))
    constants = ({name: name for name in header.constants} for header in (old, new))
    yield from _changes("Constants", *constants)


def _changes(noun: str, old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[Section]:
    """Each mapping gives the text of a declaration by its name."""
    yield f"{noun} added", [text for name, text in new.items() if name not in old]
    yield f"{noun} removed", [text for name, text in old.items() if name not in new]
    changed = (name for name in new if name in old and old[name] != new[name])
    yield f"{noun} changed", [f"- {old[name]}\n  + {new[name]}" for name in changed]


def _deprecations(
    noun: str, old: Mapping[str, _Deprecable], new: Mapping[str, _Deprecable]
) -> Iterator[Section]:
    flipped = [name for name in new if name in old and old[name].deprecated != new[name].deprecated]
    yield f"{noun} deprecated", [name for name in flipped if new[name].deprecated]
    yield f"{noun} no longer deprecated", [name for name in flipped if old[name].deprecated]


def _functions(old: Mapping[str, c.Function], new: Mapping[str, c.Function]) -> Iterator[Section]:
    """A new parameter name changes nothing in C, but annotations go by it."""
    renamed = {
        name: _renamed(old[name], new[name])
        for name in new
        if name in old and _signature(old[name]) == _signature(new[name])
    }
    texts = ({n: str(f) for n, f in each.items() if n not in renamed} for each in (old, new))
    yield from _changes("Functions", *texts)
    yield "Parameters renamed", [f"{name}: {text}" for name, text in renamed.items() if text]
    yield from _deprecations("Functions", old, new)


def _signature(function: c.Function) -> list[str]:
    return [str(function.result), *(str(each.type) for each in function.parameters)]


def _renamed(old: c.Function, new: c.Function) -> str:
    pairs = zip(old.parameters, new.parameters, strict=True)
    return ", ".join(f"{was.name} to {now.name}" for was, now in pairs if was.name != now.name)


def _types(header: c.Header) -> dict[str, str]:
    fields = {
        name: "".join(f" {each.type} {each.name};" for each in members)
        for name, members in header.structs.items()
    }
    return {
        **{name: f"enum {name}" for name in header.enums},
        **{name: f"handle {name}" for name in header.handles},
        **{name: f"struct {name} {{{text} }}" for name, text in fields.items()},
        **{name: f"{target} {name}" for name, target in header.integer_typedefs.items()},
    }


def _enumerators(header: c.Header, *, attributes: bool) -> list[tuple[c.Enum, c.Enumerator]]:
    return [
        (enum, each)
        for enum in header.enums.values()
        for each in enum.enumerators
        if each.name.startswith(_ATTRIBUTE) == attributes
    ]


def _values(enumerators: list[tuple[c.Enum, c.Enumerator]]) -> dict[str, str]:
    return {each.name: f"{each.name} = {each.value} in {enum.name}" for enum, each in enumerators}


def _members(enumerators: list[tuple[c.Enum, c.Enumerator]]) -> dict[str, c.Enumerator]:
    return {each.name: each for _, each in enumerators}
