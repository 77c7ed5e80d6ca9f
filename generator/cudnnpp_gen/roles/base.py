"""What every role has in common."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, ClassVar, Protocol

from pydantic import BaseModel, ConfigDict, StringConstraints

from .. import c_model as c
from ..api_model import BufferDoc, Output, Parameter
from ..expressions import Expression, Term
from ..text import string_literal

Identifier = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]


class Note(BaseModel):
    """Annotation data: immutable, with no unknown key."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Requirement(Note):
    """A condition that cuDNN needs and does not check. `message` follows the argument's name."""

    argument: Identifier
    that: Expression
    message: str

    def statement(self, argument: str, condition: Term) -> str:
        name, message = string_literal(argument), string_literal(self.message)
        return f"call.require({name}, {condition.cpp}, {message});"


@dataclass(frozen=True)
class Binding:
    """What one C parameter adds to its wrapper.

    `parameter` belongs to the overload that makes the C call. The checked overload takes `buffer`
    in its place, or nothing if `raw_only`, runs `checks`, and passes `forward` on.
    """

    argument: str
    parameter: Parameter | None = None
    prepare: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    output: Output | None = None
    repeat_while: str = ""
    on_failure: tuple[str, ...] = ()
    buffer: Parameter | None = None
    raw_only: bool = False
    checks: tuple[str, ...] = ()
    forward: str = ""
    stored_as: str = ""
    doc: str = ""
    buffer_doc: BufferDoc | None = None


@dataclass(frozen=True)
class DescriptorClass:
    """What roles need to know of the class that wraps a C handle type."""

    name: str
    creator: str
    members: tuple[str, ...]
    told: tuple[str, ...]
    features: frozenset[str]
    describes_data: bool
    requires_of_use: tuple[Requirement, ...]


class Site(Protocol):
    """One parameter of one function. Other parameters are named by their C names."""

    @property
    def parameter(self) -> c.Parameter: ...
    @property
    def name(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def roles(self) -> Mapping[str, "Role"]: ...
    @property
    def first_data_descriptor(self) -> str: ...
    def other(self, c_name: str) -> "Site": ...
    def term(self, source: str, aliases: Mapping[str, str] | None = None) -> Term: ...
    def value_type(self, c_type: str = "") -> str: ...
    def element_type(self) -> str: ...
    def is_enum(self) -> bool: ...
    def struct_fields(self) -> tuple[c.Parameter, ...]: ...
    def descriptor_class(self) -> DescriptorClass: ...


class Role(Note):
    """The meaning of a parameter. Rules and annotations both produce these."""

    # How many levels of pointer its C type may have.
    pointers: ClassVar[tuple[int, ...]] = (1,)

    name: Identifier | None = None

    def bind(self, site: Site) -> Binding:
        raise NotImplementedError

    def fits(self, written: c.Type) -> bool:
        """Whether a parameter of that C type can have this role."""
        return written.pointers in self.pointers

    def symbol(self, site: Site) -> Term:
        """How expressions refer to the parameter."""
        return Term.variable(site.name)

    def implies(self, c_name: str) -> Mapping[str, "Role"]:
        """The roles that follow for the parameter's companions, such as its count."""
        return {}


def parameter(site: Site, cpp_type: str) -> Parameter:
    return Parameter(cpp_type, site.name, site.parameter.name)


def output(site: Site, cpp_type: str, value: str) -> Output:
    return Output(cpp_type, site.name, value, site.parameter.name)
