"""Parameters that are C structs on the host."""

from typing import Annotated, Literal

from pydantic import StringConstraints

from ..expressions import Term
from .base import Binding, Identifier, Role, Site, output, parameter


class HostStruct(Role):
    """A struct that cuDNN reads. Expressions can name its fields."""

    role: Literal["host_struct"] = "host_struct"
    unchecked: str = ""

    def symbol(self, site: Site) -> Term:
        members = {}
        for field in site.struct_fields():
            text = f"{site.name}.{field.name}"
            is_enum = site.value_type(field.type.base)[0].isupper()
            members[field.name] = Term(f"from_c({text})" if is_enum else text, text)
        return Term(site.name, site.name, members)

    def bind(self, site: Site) -> Binding:
        return Binding(
            f"&{site.name}",
            parameter(site, f"const {site.parameter.type.base}&"),
            doc=f"`{site.name}` is not checked: {self.unchecked}" if self.unchecked else "",
        )


class EnumInStruct(Role):
    """A struct, passed in or returned, that stands for the one enum at `path` inside it."""

    pointers = (0, 1)

    role: Literal["enum_in_struct"] = "enum_in_struct"
    path: Annotated[str, StringConstraints(pattern=r"^\w+(\.\w+)*$")]
    type: Identifier

    def bind(self, site: Site) -> Binding:
        written, cpp_type = site.parameter.type, site.value_type(self.type)
        struct = f"c_{site.name}"
        declaration = f"{written.base} {struct}{{}};"
        if written.pointers:
            result = output(site, cpp_type, f"from_c({struct}.{self.path})")
            return Binding(f"&{struct}", prepare=(declaration,), output=result)
        return Binding(
            struct,
            parameter(site, cpp_type),
            prepare=(declaration, f"{struct}.{self.path} = to_c({site.name});"),
            stored_as=cpp_type,
        )
