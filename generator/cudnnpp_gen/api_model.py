"""The C++ library as data. Every decision is made by the time this exists."""

from collections.abc import Mapping
from dataclasses import dataclass

from .c_model import Version
from .graph.model import Graph, Label, Untyped


@dataclass(frozen=True)
class Enumerator:
    name: str
    printed: str
    c_name: str
    value: int
    deprecated: bool
    feature: str


@dataclass(frozen=True)
class Enum:
    name: str
    c_name: str
    enumerators: tuple[Enumerator, ...]
    deprecated: bool


@dataclass(frozen=True)
class Constant:
    name: str
    c_name: str


@dataclass(frozen=True)
class DataType:
    name: str
    bits: int
    lanes: int
    storage: str
    cpp_types: tuple[str, ...]


@dataclass(frozen=True)
class Parameter:
    """`source` is the name that annotations know the parameter by."""

    type: str
    name: str
    source: str = ""
    default: str = ""

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    @staticmethod
    def holding(cpp_type: str, name: str, default: str = "") -> "Parameter":
        """A parameter for a stored value: by reference if it is more than a number."""
        large = cpp_type.startswith(("List<", "Shared<", "KeptBuffer", "Shape", "Dims"))
        return Parameter(f"const {cpp_type}&" if large else cpp_type, name, name, default)

    @property
    def declaration(self) -> str:
        return f"{self} = {self.default}" if self.default else str(self)


@dataclass(frozen=True)
class Output:
    type: str
    name: str
    value: str
    source: str


@dataclass(frozen=True)
class BufferDoc:
    name: str
    access: str
    type: str
    size: str
    note: str = ""
    unchecked: str = ""


@dataclass(frozen=True)
class CheckedOverload:
    parameters: tuple[Parameter, ...]
    device: str
    checks: tuple[str, ...]
    forwarded: tuple[str, ...]


@dataclass(frozen=True)
class Function:
    """A wrapper. Its own fields describe the overload that holds the C call.

    `storage` gives the type in which a descriptor can keep each parameter as a setting.
    """

    name: str
    c_name: str
    deprecated: bool
    doc: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    storage: Mapping[str, str]
    prepare: tuple[str, ...]
    arguments: tuple[str, ...]
    returns_status: bool
    repeat_while: str
    on_failure: tuple[str, ...]
    outputs: tuple[Output, ...]
    result_type: str
    result: str
    checked: CheckedOverload | None
    buffers: tuple[BufferDoc, ...]

    @property
    def needs_call(self) -> bool:
        return self.returns_status or any("call." in s for s in (*self.prepare, *self.arguments))


@dataclass(frozen=True)
class UncheckedFunction:
    """A function that keeps its C parameters, because `missing` is not known."""

    name: str
    c_name: str
    deprecated: bool
    parameters: tuple[Parameter, ...]
    result_type: str
    returns_status: bool
    missing: str
    unknown_parameters: tuple[str, ...]


@dataclass(frozen=True)
class Accessor:
    type: str
    name: str
    value: str
    doc: str
    inline: bool


@dataclass(frozen=True)
class Setting:
    type: str
    name: str
    default: str
    doc: str


@dataclass(frozen=True)
class Step:
    statement: str
    when: str = ""


@dataclass(frozen=True)
class Method:
    """A C setter or getter as a member. `updates` is None for a getter."""

    name: str
    function: Function
    parameters: tuple[Parameter, ...]
    call: str
    updates: tuple[str, ...] | None


@dataclass(frozen=True)
class SettingsGroup:
    """Settings that cuDNN takes loose, held together like a descriptor's."""

    name: str
    doc: str
    settings: tuple[Setting, ...]
    checks: tuple[str, ...]

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        first, *rest = self.settings
        return (
            Parameter(first.type, first.name),
            *(Parameter(s.type, s.name, "", s.default) for s in rest),
        )


@dataclass(frozen=True)
class Descriptor:
    """The class that owns one kind of C handle. It `is_blind` if C has no getter for it."""

    name: str
    native: str
    doc: str
    features: frozenset[str]
    create: Function
    destroy: Function
    settings: tuple[Setting, ...]
    accessors: tuple[Accessor, ...]
    context: tuple[Parameter, ...]
    has_defaults: bool
    has_requirements: bool
    is_blind: bool
    positional: tuple[Parameter, ...]
    told: tuple[Parameter, ...]
    complete: tuple[Step, ...]
    write: tuple[Step, ...]
    read: tuple[str, ...]
    read_extras: tuple[str, ...]
    extent: str
    methods: tuple[Method, ...]
    c_calls: tuple[Function, ...]

    @property
    def settings_type(self) -> str:
        return f"{self.name.removesuffix('Descriptor')}Settings"

    @property
    def ways_to_set(self) -> tuple[tuple[Parameter, ...], ...]:
        """The parameters of each constructor and `set`: the struct, then the positional form."""
        whole = (*self.context, Parameter("const Settings&", "settings"))
        positional = [(*self.context, *self.positional)] if self.positional else []
        return (whole, *positional) if self.settings else ()

    @property
    def borrowing(self) -> tuple[Parameter, ...]:
        return (Parameter(self.native, "self"), *self.told)

    @property
    def completing(self) -> tuple[Parameter, ...]:
        return (*self.context, Parameter(self.settings_type, "settings"))

    @property
    def writing(self) -> tuple[Parameter, ...]:
        settings = Parameter(f"const {self.settings_type}&", "settings")
        rank = Parameter("int", "min_rank", default="detail::usual_rank")
        padding = (rank,) if "padded" in self.features else ()
        return (Parameter(self.native, "self"), *self.context, settings, *padding)

    @property
    def reading(self) -> tuple[Parameter, ...]:
        own = Parameter(f"[[maybe_unused]] {self.native}" if self.is_blind else self.native, "self")
        return (own, Parameter(f"{self.settings_type}&", "settings"), *self.told)

    @property
    def keeps_others(self) -> bool:
        return any(each.type.startswith(("Shared<", "KeptBuffer")) for each in self.settings)

    @property
    def released_type(self) -> str:
        return f"Released<{self.native}>" if self.keeps_others else self.native

    @property
    def main_setters(self) -> tuple[Function, ...]:
        members = {method.function.c_name for method in self.methods}
        return tuple(each for each in self.c_calls if each.c_name not in members)


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    includes: tuple[str, ...]
    groups: tuple[SettingsGroup, ...]
    descriptors: tuple[Descriptor, ...]
    functions: tuple[Function, ...]


@dataclass(frozen=True)
class IndexEntry:
    c_name: str
    cpp_name: str
    topic: str
    deprecated: bool
    feature: str


@dataclass(frozen=True)
class Api:
    """`support` maps what the support code needs to the name it has in this release, or to ""."""

    version: Version
    enums: tuple[Enum, ...]
    constants: tuple[Constant, ...]
    data_types: tuple[DataType, ...]
    support: Mapping[str, str]
    topics: tuple[Topic, ...]
    unchecked: tuple[UncheckedFunction, ...]
    index: tuple[IndexEntry, ...]
    graph: Graph | None
    labels: tuple[Label, ...]
    untyped: tuple[Untyped, ...]
