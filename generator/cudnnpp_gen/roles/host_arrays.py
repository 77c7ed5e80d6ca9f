"""Arrays that cuDNN reads from host memory."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import model_validator

from ..expressions import Expression
from .base import Binding, Identifier, Role, Site, parameter
from .values import Computed


class HostArray(Role):
    """Its length goes to the parameter `count`, or must be `length`, or must be `at_least`."""

    role: Literal["host_array"] = "host_array"
    count: Identifier | None = None
    length: Expression | None = None
    at_least: Expression | None = None

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if not (self.count or self.length or self.at_least):
            raise ValueError("a host_array needs count, length or at_least")
        return self

    def implies(self, c_name: str) -> Mapping[str, Role]:
        return {self.count: Computed(value=f"len({c_name})")} if self.count else {}

    def bind(self, site: Site) -> Binding:
        name, element = site.name, site.element_type()
        lengths = {"length": self.length, "length_at_least": self.at_least}
        terms = {check: site.term(source) for check, source in lengths.items() if source}
        entries = "".join(
            f" of {'at least ' if self.at_least else ''}`{term.text}` entries"
            for term in terms.values()
        )
        argument = f"detail::to_c_array({name}).data()" if site.is_enum() else f"{name}.data()"
        return Binding(
            argument if site.parameter.type.const else f"const_cast<{element}*>({argument})",
            parameter(site, f"HostArray<{element}>"),
            requirements=tuple(
                f"call.{check}({site.label}, {name}.size(), {term.cpp});"
                for check, term in terms.items()
            ),
            stored_as=f"List<{element}>",
            doc=f"`{name}` is a host array{entries}.",
        )
