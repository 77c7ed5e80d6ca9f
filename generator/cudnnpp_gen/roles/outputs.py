"""Parameters through which cuDNN returns plain values."""

from collections.abc import Mapping
from typing import Literal

from .. import c_model as c
from ..api_model import Parameter
from ..expressions import Expression, Term
from .base import Binding, Identifier, Role, Site, output
from .values import Computed

_TEXT_CAPACITY = 4096


class Output(Role):
    """One returned value. A pointer or C handle returned this way stays its owner's.

    A `hidden` value serves another role. `only_if` adds a bool parameter of that name; where it
    is false, cuDNN gets a null pointer, which some functions take as a question of another kind.
    """

    role: Literal["output"] = "output"
    flag: bool = False
    hidden: bool = False
    only_if: Identifier | None = None

    def fits(self, written: c.Type) -> bool:
        return written.pointers > 0 and not written.const and not written.is_void_pointer

    def symbol(self, site: Site) -> Term:
        return Term(f"from_c({site.name})" if site.is_enum() else site.name, site.name)

    def bind(self, site: Site) -> Binding:
        written = site.parameter.type
        c_type = written.base + "*" * (written.pointers - 1)
        cpp_type, value = site.value_type() + "*" * (written.pointers - 1), self.symbol(site).cpp
        if self.flag:
            cpp_type, value = "bool", f"{value} != 0"
        switch = Parameter("bool", self.only_if, self.only_if, "true") if self.only_if else None
        return Binding(
            f"{switch.name} ? &{site.name} : nullptr" if switch else f"&{site.name}",
            switch,
            prepare=(f"{c_type} {site.name}{{}};",),
            output=None if self.hidden else output(site, cpp_type, value),
        )


class OutputArray(Role):
    """A returned host array of `length` entries.

    The wrapper offers `room` entries through the parameter `capacity`, and asks again if that was
    too few. With no `length`, `room` is the length.
    """

    role: Literal["output_array"] = "output_array"
    room: Expression
    capacity: Identifier | None = None
    length: Identifier | None = None
    length_hidden: bool = True

    def fits(self, written: c.Type) -> bool:
        return written.pointers == 1 and not written.const

    def implies(self, c_name: str) -> Mapping[str, Role]:
        companions: dict[str, Role] = {}
        if self.capacity:
            companions[self.capacity] = Computed(value=f"len({c_name})")
        if self.length:
            companions[self.length] = Output(hidden=self.length_hidden)
        return companions

    def bind(self, site: Site) -> Binding:
        name = site.name
        element = site.parameter.type.base if site.is_enum() else site.element_type()
        value = f"detail::from_c_array({name})" if site.is_enum() else name
        return Binding(
            f"{name}.data()",
            prepare=(f"auto {name} = detail::room_for<{element}>({site.term(self.room).cpp});",),
            repeat_while=f"{name}, {site.other(self.length).name}" if self.length else "",
            output=output(site, f"std::vector<{site.element_type()}>", value),
        )


class OutputShape(Role):
    """Dimensions in cuDNN's order, returned as a shape in the layout of the tensor `like`.

    They come as an array with a `count`, or as this integer followed by the integers `rest`.
    """

    role: Literal["output_shape"] = "output_shape"
    like: Identifier
    count: Identifier | None = None
    rest: tuple[Identifier, ...] = ()

    def implies(self, c_name: str) -> Mapping[str, Role]:
        if self.count:
            return {self.count: Computed(value=f"len({c_name})")}
        return dict.fromkeys(self.rest, Output(hidden=True))

    def bind(self, site: Site) -> Binding:
        name, like = site.name, site.term(f"{self.like}.shape").cpp
        if self.count:
            argument, dims = f"{name}.data()", name
            declaration = f"auto {name} = detail::room_for<int>(detail::padded_rank({like}));"
        else:
            axes = [name, *(site.other(axis).name for axis in self.rest)]
            argument, dims, declaration = f"&{name}", f"{{{', '.join(axes)}}}", f"int {name}{{}};"
        return Binding(
            argument,
            prepare=(declaration,),
            output=output(site, "Shape", f"detail::shape_like({like}, {dims})"),
            doc=f"The shape has the layout and rank of `{site.other(self.like).name}`.",
        )


class OutputText(Role):
    """A returned string, written into a buffer of `capacity` characters."""

    role: Literal["output_text"] = "output_text"
    capacity: Identifier

    def implies(self, c_name: str) -> Mapping[str, Role]:
        return {self.capacity: Computed(value=f"len({c_name}) - 1")}

    def bind(self, site: Site) -> Binding:
        return Binding(
            f"{site.name}.data()",
            prepare=(f"auto {site.name} = detail::room_for<char>({_TEXT_CAPACITY});",),
            output=output(site, "std::string", f"{site.name}.data()"),
        )
