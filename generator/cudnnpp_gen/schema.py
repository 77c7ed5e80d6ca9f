"""The form of an annotation file. docs/annotations.md explains each key."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PositiveInt, StringConstraints

from .expressions import Expression
from .graph.schema import AttributeNote, KindNote
from .roles import AnnotatedRole
from .roles.base import Identifier, Note, Requirement

# One name, or several that share an annotation.
Names = Annotated[str, StringConstraints(pattern=r"^\w+(, *\w+)*$")]
CppType = Literal["bool", "int", "DataType", "Dims", "Layout", "Shape"]
Feature = Literal["context", "padded", "per_math_type", "shared"]


def _pattern(source: str) -> str:
    try:
        re.compile(source)
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from error
    return source


Pattern = Annotated[str, AfterValidator(_pattern)]


class TopicNote(Note):
    name: Identifier
    title: str
    order: int
    match: Pattern


class EnumNote(Note):
    prefix: Identifier | None = None
    names: Mapping[Identifier, Identifier] = {}


class DataTypeNote(Note):
    bits: PositiveInt
    lanes: PositiveInt = 1
    storage: Identifier | None = None
    cpp_types: tuple[Annotated[str, StringConstraints(pattern=r"^\w+(::\w+)*$")], ...] = ()


class FunctionNote(Note):
    doc: str = ""
    member_name: Identifier | None = None
    renamed: Mapping[Identifier, Identifier] = {}
    parameters: Mapping[Names, AnnotatedRole] = {}
    requires: tuple[Requirement, ...] = ()
    told: Mapping[Identifier, Expression] = {}


class SettingNote(Note):
    parameters: tuple[Identifier, ...] = ()
    type: CppType | None = None
    default: Expression | None = None
    derived: Expression | None = None
    when_empty: Expression | None = None
    min: Expression | None = None
    max: Expression | None = None
    doc: str = ""


class StepNote(Note):
    call: Identifier
    unless: tuple[Identifier, ...] = ()
    when: Expression | None = None
    extra: bool = False
    arguments: Mapping[Identifier, Expression] = {}
    settings: Mapping[Identifier, Expression] = {}


class PropertyNote(Note):
    type: CppType
    value: Expression
    doc: str = ""


class ToldNote(Note):
    type: CppType
    default: Expression | None = None


class DescriptorNote(Note):
    doc: str = ""
    features: frozenset[Feature] = frozenset()
    settings: Mapping[Identifier, SettingNote] = {}
    properties: Mapping[Identifier, PropertyNote] = {}
    told: Mapping[Identifier, ToldNote] = {}
    write: tuple[StepNote, ...] = ()
    read: tuple[StepNote, ...] = ()
    extent: Expression | None = None
    requires: tuple[Requirement, ...] = ()
    requires_of_use: tuple[Requirement, ...] = ()


class GroupSettingNote(Note):
    c_type: Identifier
    parameter: Identifier | None = None
    default: Expression
    min: Expression | None = None
    doc: str = ""


class GroupNote(Note):
    doc: str
    variable: Identifier
    anchor: Identifier
    settings: Annotated[Mapping[Identifier, GroupSettingNote], Field(min_length=1)]


class AnnotationFile(Note):
    topic: TopicNote | None = None
    spellings: Mapping[Identifier, Identifier] = {}
    support: Mapping[Identifier, tuple[Identifier, ...]] = {}
    constants: Mapping[Identifier, Identifier] = {}
    enums: Mapping[Identifier, EnumNote] = {}
    data_types: Mapping[Identifier, DataTypeNote] = {}
    groups: Mapping[Identifier, GroupNote] = {}
    descriptors: Mapping[Identifier, DescriptorNote] = {}
    functions: Mapping[Names, FunctionNote] = {}
    attribute_types: Mapping[Identifier, Identifier] = {}
    attribute_rules: Mapping[Pattern, AttributeNote] = {}
    kinds: Mapping[Identifier, KindNote] = {}
    label_rules: Mapping[Pattern, Identifier | Literal["void*"]] = {}
