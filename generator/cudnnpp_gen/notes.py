"""Loads annotation files, merges them, and says which annotations a header has no use for."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from . import c_model as c
from .errors import GeneratorError
from .graph.schema import KindNote, named_by
from .roles.base import Note
from .schema import AnnotationFile, FunctionNote, TopicNote

_BUILT_IN = Path(__file__).with_name("annotations")


@dataclass(frozen=True)
class Notes:
    """All annotations. A fault in one of `users_own` is an error; others only cost a wrapper."""

    merged: AnnotationFile
    topics: tuple[TopicNote, ...]
    users_own: frozenset[str]


def load(header: c.Header, user_files: Sequence[Path] = ()) -> Notes:
    own = [_read(path) for path in user_files]
    for path, file in zip(user_files, own, strict=True):
        _refuse_unmatched(path, file, header)
    files = [*built_in(), *own]
    topics = {file.topic.name: file.topic for file in files if file.topic}
    return Notes(
        _merge(files),
        tuple(sorted(topics.values(), key=lambda topic: (topic.order, topic.name))),
        frozenset(name for file in own for name in (*_merge([file]).functions, *file.descriptors)),
    )


@cache
def built_in() -> tuple[AnnotationFile, ...]:
    return tuple(_read(path) for path in sorted(_BUILT_IN.glob("*.toml")))


def _read(path: Path) -> AnnotationFile:
    try:
        return AnnotationFile.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise GeneratorError(f"cannot read {path}: {error.strerror}") from error
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise GeneratorError(f"{path} is not TOML in UTF-8: {error}") from error
    except ValidationError as error:
        problems = "".join(
            f"\n  {'.'.join(map(str, problem['loc']))}: {problem['msg']}"
            for problem in error.errors()
        )
        raise GeneratorError(f"{path} is not a valid annotation file:{problems}") from error


def _split(names: str) -> list[str]:
    return [name.strip() for name in names.split(",")]


def _merge(files: Sequence[AnnotationFile]) -> AnnotationFile:
    """A later annotation replaces the keys that it gives. A function's or kind's lists add up."""
    functions: dict[str, FunctionNote] = {}
    for file in files:
        for names, note in file.functions.items():
            for name in _split(names):
                functions[name] = _combine(functions.get(name, FunctionNote()), note)
    tables: dict[str, dict[str, object]] = {}
    for table in AnnotationFile.model_fields.keys() - {"topic", "functions"}:
        merged = tables[table] = {}
        for key, note in (item for file in files for item in getattr(file, table).items()):
            merged[key] = _overlay(merged.get(key), note)
    return AnnotationFile().model_copy(update={**tables, "functions": functions})


def _overlay(old: object, new: object) -> object:
    """Tables are merged at every depth, so that a later file need only give what it changes."""
    if isinstance(old, KindNote) and isinstance(new, KindNote):
        return old.extended_by(new)
    if isinstance(old, Note) and isinstance(new, Note):
        given = {
            key: _overlay(getattr(old, key), getattr(new, key)) for key in new.model_fields_set
        }
        return old.model_copy(update=given)
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return {**old, **{key: _overlay(old.get(key), value) for key, value in new.items()}}
    return new


def _combine(old: FunctionNote, new: FunctionNote) -> FunctionNote:
    roles = {name: role for names, role in new.parameters.items() for name in _split(names)}
    return old.model_copy(
        update={
            "doc": f"{old.doc} {new.doc}".strip(),
            "member_name": new.member_name or old.member_name,
            "renamed": {**old.renamed, **new.renamed},
            "parameters": {**old.parameters, **roles},
            "requires": old.requires + new.requires,
            "told": {**old.told, **new.told},
        }
    )


def unmatched(files: Sequence[AnnotationFile], header: c.Header) -> dict[str, Sequence[str]]:
    """Maps each annotation that names nothing in the header to the names it could have used."""
    notes = _merge(files)
    declared = _declared(notes, header)
    return {
        ".".join(filter(None, (owner, name))): declared.get(owner, ())
        for owner, name in _named(notes)
        if name not in declared.get(owner, ())
    }


def _declared(notes: AnnotationFile, header: c.Header) -> Mapping[str, Sequence[str]]:
    members = {name: [e.name for e in enum.enumerators] for name, enum in header.enums.items()}
    enumerators = [name for names in members.values() for name in names]
    for name, function in header.functions.items():
        written = [parameter.name for parameter in function.parameters]
        renamed = notes.functions.get(name, FunctionNote()).renamed
        members[name] = written + [renamed[old] for old in written if old in renamed]
    return {"": [*members, *header.handles, *header.constants, *enumerators], **members}


def _named(notes: AnnotationFile) -> Iterator[tuple[str, str]]:
    for table in (notes.constants, notes.enums, notes.data_types, notes.descriptors):
        yield from (("", name) for name in table)
    yield from (("", group.anchor) for group in notes.groups.values())
    prefixes = {name: kind.prefix for file in built_in() for name, kind in file.kinds.items()}
    kinds = {
        name: kind.model_copy(update={"prefix": kind.prefix or prefixes.get(name)})
        for name, kind in notes.kinds.items()
    }
    yield from (("", name) for name in (*notes.attribute_types, *named_by(kinds)))
    for name, enum in notes.enums.items():
        yield from ((name, enumerator) for enumerator in enum.names)
    for descriptor in notes.descriptors.values():
        yield from (("", step.call) for step in (*descriptor.write, *descriptor.read))
    for name, function in notes.functions.items():
        yield "", name
        yield from ((name, parameter) for parameter in (*function.parameters, *function.renamed))


def _refuse_unmatched(path: Path, file: AnnotationFile, header: c.Header) -> None:
    needs = {need for each in built_in() for need in each.support}
    if unknown := file.support.keys() - needs:
        known = ", ".join(sorted(needs))
        raise GeneratorError(f"{path}: [support] has no key {min(unknown)}; its keys are {known}")
    for name, candidates in unmatched([file], header).items():
        close = get_close_matches(name.rpartition(".")[2], candidates, n=1)
        hint = f"; did you mean {close[0]}?" if close else ""
        raise GeneratorError(f"{path}: cuDNN {header.version} has no {name}{hint}")
