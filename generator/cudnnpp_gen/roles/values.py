"""Parameters that hold a plain value on the host."""

from collections.abc import Callable, Mapping
from typing import Literal

from .. import c_model as c
from ..api_model import Parameter
from ..expressions import Expression, Term
from ..text import string_literal
from .base import Binding, Identifier, Role, Site, output, parameter


def bound_checks(
    name: str, cpp_type: str, bounds: Mapping[str, str | None], term: Callable[[str], Term]
) -> tuple[str, ...]:
    """A bound refuses NaN too, so only an unbounded number needs a check of its own for that."""
    label = string_literal(name)
    checks = tuple(
        f"call.{check}({label}, {name}, {term(bound).cpp});"
        for check, bound in bounds.items()
        if bound is not None
    )
    if not checks and cpp_type in ("float", "double"):
        return (f"call.require_number({label}, {name});",)
    return checks


def to_c(site: Site, value: str) -> str:
    return f"to_c({value})" if site.is_enum() else value


class Value(Role):
    """A number, an enum or a CUDA handle. A `flag` is an integer that stands for a bool."""

    pointers = (0,)

    role: Literal["value"] = "value"
    flag: bool = False
    min: Expression | None = None
    max: Expression | None = None

    def bind(self, site: Site) -> Binding:
        cpp_type = "bool" if self.flag else site.value_type()
        bounds = {"at_least": self.min, "at_most": self.max}
        return Binding(
            f"{site.name} ? 1 : 0" if self.flag else to_c(site, site.name),
            parameter(site, cpp_type),
            requirements=bound_checks(site.name, cpp_type, bounds, site.term),
            stored_as=cpp_type,
        )


class Computed(Role):
    """The wrapper works the value out, so callers do not pass it."""

    pointers = (0, 1, 2)

    role: Literal["computed"] = "computed"
    value: Expression

    def bind(self, site: Site) -> Binding:
        if self.value == "None":
            return Binding("nullptr")
        value = site.term(self.value).cpp
        if site.is_enum():
            return Binding(to_c(site, value))
        if value.isdecimal():
            return Binding(value)
        return Binding(f"static_cast<{site.value_type()}>({value})")


class GroupSetting(Role):
    """One field of a settings group. The group is passed once, in place of its `first` field."""

    group: str
    variable: str
    field: str
    first: bool

    def symbol(self, site: Site) -> Term:
        cpp = f"{self.variable}.{self.field}()"
        return Term(cpp, f"{self.variable}.{self.field}", inputs=(cpp,))

    def bind(self, site: Site) -> Binding:
        group = Parameter(f"const {self.group}&", self.variable, self.group)
        return Binding(to_c(site, self.symbol(site).cpp), group if self.first else None)


class Algorithm(Role):
    """An algorithm, or a search result that brings its math type along."""

    pointers = (0,)

    role: Literal["algorithm"] = "algorithm"

    def bind(self, site: Site) -> Binding:
        return Binding(
            f"to_c({site.name}.algorithm())",
            parameter(site, f"AlgorithmChoice<{site.value_type()}>"),
            doc=f"`{site.name}` is an algorithm, or a search result, whose math type is applied.",
        )


class Scale(Role):
    """A scale factor: a double if `type` (the first tensor's) is float64, and else a float."""

    role: Literal["scale"] = "scale"
    type: Expression | None = None

    def fits(self, written: c.Type) -> bool:
        return written.is_void_pointer

    def bind(self, site: Site) -> Binding:
        data_type = site.term(self.type or f"{site.first_data_descriptor}.data_type")
        return Binding(
            f"detail::Scale({site.name}, {data_type.cpp}).get()", parameter(site, "double")
        )


class Element(Role):
    """One optional host value of the tensor's own type, read or (as `result`) written by cuDNN."""

    role: Literal["element"] = "element"
    type: Expression
    result: bool = False

    def fits(self, written: c.Type) -> bool:
        return written.is_void_pointer

    def bind(self, site: Site) -> Binding:
        data_type = site.term(self.type).cpp
        if self.result:
            return Binding(
                f"{site.name}.get()",
                prepare=(f"detail::Element {site.name};",),
                output=output(site, "double", f"{site.name}.value({data_type})"),
            )
        return Binding(
            f"detail::Element({site.name}, {data_type}).get()",
            parameter(site, "std::optional<double>"),
            stored_as="std::optional<double>",
        )


class Opaque(Role):
    """Passed as it is in C, because another argument decides what it points at."""

    pointers = (0, 1, 2)

    role: Literal["opaque"] = "opaque"
    meaning: str

    def bind(self, site: Site) -> Binding:
        return Binding(
            site.name,
            parameter(site, str(site.parameter.type)),
            doc=f"`{site.name}` is not checked: {self.meaning}",
        )


class Callback(Role):
    """A log function with its user data. The wrapper returns what keeps it installed."""

    pointers = (0,)

    role: Literal["callback"] = "callback"
    user_data: Identifier

    def implies(self, c_name: str) -> Mapping[str, Role]:
        return {self.user_data: _UserData()}

    def bind(self, site: Site) -> Binding:
        return Binding(
            "subscription.function()",
            parameter(site, "const LogFunction&"),
            prepare=(f"LogSubscription subscription({site.name});",),
            output=output(site, "LogSubscription", "subscription"),
            doc=f"`{site.name}` is called until the result is destroyed.",
        )


class _UserData(Role):
    def bind(self, site: Site) -> Binding:
        return Binding("subscription.user_data()")
