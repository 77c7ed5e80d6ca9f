"""Parameters that are cuDNN handles or descriptors."""

from collections.abc import Iterator, Mapping
from typing import Literal

from ..errors import AnnotationError
from ..expressions import Expression, Term
from .base import Binding, Identifier, Role, Site, output, parameter
from .outputs import Output
from .values import Algorithm, Computed

CHOSEN_MATH = "chosen_math"


class Descriptor(Role):
    """A descriptor or the handle, passed in.

    `form` picks a tensor's C descriptor. `otherwise` names the descriptor that stands in when this
    optional one is left out. `data_type` is what cuDNN takes its data for, whatever it says.
    A call that `builds_for` a batch size readies the descriptor for that size alone. The buffers
    of a `vectorized` one must be aligned as a workspace is.
    """

    pointers = (0,)

    role: Literal["descriptor"] = "descriptor"
    optional: bool = False
    form: Literal["padded", "exact", "flat"] = "padded"
    modified: bool = False
    otherwise: Identifier | None = None
    data_type: Expression | None = None
    builds_for: Expression | None = None
    vectorized: bool = False

    def symbol(self, site: Site) -> Term:
        name, arrow = site.name, "->" if self.optional else "."
        members = {
            member: Term(f"{name}{arrow}{member}()", f"{name}.{member}", inputs=(name,))
            for member in site.descriptor_class().members
        }
        return Term(name, name, members, (name,))

    def bind(self, site: Site) -> Binding:
        owner = site.descriptor_class()
        cpp_type = f"{owner.name}&" if self.modified else f"const {owner.name}&"
        argument = self.native(site)
        if self.optional:
            cpp_type = f"OptionalRef<{owner.name}>"
            argument = f"{site.name} ? {argument} : {self._stand_in(site)}"
        prepare = _choose_math(site) if "per_math_type" in owner.features else ()
        if self.builds_for:
            prepare += (f"{site.name}.mark_built_for({site.term(self.builds_for).cpp});",)
        return Binding(
            argument,
            parameter(site, cpp_type),
            prepare=prepare,
            requirements=tuple(self._requirements(site)),
            on_failure=(f"{site.name}.mark_built_for(0);",) if self.builds_for else (),
        )

    def native(self, site: Site) -> str:
        features = site.descriptor_class().features
        form = "native()"
        if "padded" in features:
            form = f"{self.form}_native()"
        elif "per_math_type" in features:
            form = f"native_for({CHOSEN_MATH})"
        return f"call.live({site.label}, {site.name}{'->' if self.optional else '.'}{form})"

    def _requirements(self, site: Site) -> Iterator[str]:
        given = f"if ({site.name}) " if self.optional else ""
        for each in site.descriptor_class().requires_of_use:
            aliases = {"self": site.parameter.name, "tensor": site.first_data_descriptor}
            yield given + each.statement(site.name, site.term(each.that, aliases))
        if self.data_type:
            own, needed = site.term(f"{site.parameter.name}.data_type"), site.term(self.data_type)
            yield f"{given}call.data_type({site.label}, {own.cpp}, {needed.cpp});"

    def _stand_in(self, site: Site) -> str:
        if self.otherwise is None:
            return "nullptr"
        return Descriptor(form=self.form).native(site.other(self.otherwise))


class DescriptorList(Role):
    """One tensor descriptor for each time step. Their number goes to `count`, or is `length`."""

    role: Literal["descriptor_list"] = "descriptor_list"
    count: Identifier | None = None
    length: Expression | None = None

    def implies(self, c_name: str) -> Mapping[str, Role]:
        return {self.count: Computed(value=f"len({c_name})")} if self.count else {}

    def bind(self, site: Site) -> Binding:
        name = site.name
        check = f"call.length_at_least({site.label}, {name}.size(), 1);"
        if self.length:
            check = f"call.length({site.label}, {name}.size(), {site.term(self.length).cpp});"
        return Binding(
            f"detail::natives(call, {site.label}, {name}).data()",
            parameter(site, f"std::span<const {site.descriptor_class().name}>"),
            requirements=(check,),
            doc=f"`{name}` has one descriptor for each time step, and its buffer holds them all.",
        )


class GivenDescriptor(Role):
    """A descriptor that cuDNN takes over and destroys, so that it is given the `duplicate`."""

    pointers = (0,)

    role: Literal["given_descriptor"] = "given_descriptor"
    duplicate: Expression

    def bind(self, site: Site) -> Binding:
        return Binding(
            f"{site.term(self.duplicate).cpp}.release()",
            parameter(site, f"const {site.descriptor_class().name}&"),
        )


def _choose_math(site: Site) -> tuple[str, ...]:
    arguments = [site.term(f"{site.first_data_descriptor}.data_type").cpp]
    arguments += [
        f"{site.other(c_name).name}.math_type()"
        for c_name, role in site.roles.items()
        if isinstance(role, Algorithm)
    ]
    return (f"const MathType {CHOSEN_MATH} = {site.name}.math_type_for({', '.join(arguments)});",)


class Self(Role):
    """The C handle that a member function works on."""

    verified: bool

    def bind(self, site: Site) -> Binding:
        written = site.parameter.type
        argument = f"call.live({site.label}, {site.name})" if self.verified else site.name
        return Binding(
            f"&{site.name}" if written.pointers else argument, parameter(site, written.base)
        )


class Created(Role):
    """The new C handle that a create function returns."""

    destroy: str

    def bind(self, site: Site) -> Binding:
        native = site.parameter.type.base
        return Binding(
            f"&{site.name}",
            prepare=("require_compatible_library();", f"{native} {site.name}{{}};"),
            output=output(site, f"Owner<{native}>", f"{{{site.name}, {self.destroy}}}"),
        )


class KeptDescriptor(Role):
    """A descriptor that cuDNN goes on pointing at, so that its holder shares it."""

    pointers = (0,)

    role: Literal["kept_descriptor"] = "kept_descriptor"

    def bind(self, site: Site) -> Binding:
        owner = site.descriptor_class()
        if "shared" not in owner.features:
            raise AnnotationError(f"{owner.name} needs the feature 'shared' to be kept")
        shared = f"Shared<{owner.name}>"
        return Binding(
            f"{site.name}.native()", parameter(site, f"const {shared}&"), stored_as=shared
        )


class OutputDescriptor(Role):
    """A descriptor that cuDNN writes, and the wrapper creates and returns.

    `told` is what its class must be told to read it. With an `address`, the descriptor and the
    memory there come back as one view, or as nothing if the address is null.
    """

    pointers = (0,)

    role: Literal["output_descriptor"] = "output_descriptor"
    told: Mapping[Identifier, Expression] = {}
    address: Identifier | None = None
    math_like: Identifier | None = None

    def implies(self, c_name: str) -> Mapping[str, Role]:
        return {self.address: Output(hidden=True)} if self.address else {}

    def bind(self, site: Site) -> Binding:
        owner = site.descriptor_class()
        if tuple(self.told) != owner.told[: len(self.told)]:
            raise AnnotationError(f"{owner.name} is told {', '.join(owner.told) or 'nothing'}")
        told = "".join(f", {site.term(source).cpp}" for source in self.told.values())
        cpp_type, value = owner.name, f"detail::adopt<{owner.name}>({site.name}{told})"
        if self.address:
            place = f"{site.other(self.address).name}, {site.term('handle.device').cpp}"
            cpp_type = f"std::optional<Described<{owner.name}>>"
            value = f"detail::describe<{owner.name}>({place}, {site.name}{told})"
        if self.math_like:
            value = f"detail::with_math_of({site.other(self.math_like).name}, {value})"
        return Binding(
            f"{site.name}.get()",
            prepare=(f"auto {site.name} = detail::{owner.creator}();",),
            output=output(site, cpp_type, value),
        )
