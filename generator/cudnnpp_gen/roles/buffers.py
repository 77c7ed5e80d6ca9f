"""Parameters that point at device memory."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, Self

from pydantic import model_validator

from ..api_model import BufferDoc
from ..errors import AnnotationError
from ..expressions import Expression, Term
from .base import Binding, Identifier, Requirement, Role, Site, parameter
from .descriptors import Descriptor

_ALIGNED = ", aligned to 16"


def _if_given(name: str, check: str) -> str:
    return f"if ({name}) {check.replace('$', f'*{name}')}"


class _Buffer(Role):
    """`writes` overrules the header's const. `required_when` implies `optional`."""

    optional: bool = False
    required_when: Expression | None = None
    writes: bool | None = None

    def _binding(self, site: Site, check: str, doc: BufferDoc) -> Binding:
        """`check` has `$` in place of the buffer."""
        written = site.parameter.type
        writes = not written.const if self.writes is None else self.writes
        const = "" if writes else "Const"
        optional = self.optional or self.required_when is not None
        typed = written.base != "void"
        note, requirements = "optional" if optional else "", []
        if self.required_when:
            condition = site.term(self.required_when).text
            note = f"required when `{condition}`"
            that = f"present({site.parameter.name}) or not ({self.required_when})"
            needed = Requirement(argument="_", that=that, message=f"is required when {condition}")
            requirements.append(needed.statement(site.name, site.term(that)))
        return Binding(
            site.name if typed else f"{site.name}.get()",
            parameter(site, str(written) if typed else f"{const}RawPointer"),
            requirements=tuple(requirements),
            buffer=parameter(
                site, f"std::optional<{const}BufferRef>" if optional else f"{const}BufferRef"
            ),
            checks=(_if_given(site.name, check) if optional else check.replace("$", site.name),),
            forward=(
                f"static_cast<{written}>(detail::address({site.name}))"
                if typed
                else f"detail::address({site.name})"
            ),
            buffer_doc=replace(doc, access="out" if writes else "in", note=note),
        )


class Tensor(_Buffer):
    """The data of `descriptor`. The buffer `otherwise` stands in when this one is left out."""

    role: Literal["tensor"] = "tensor"
    descriptor: Identifier
    otherwise: Identifier | None = None

    def bind(self, site: Site) -> Binding:
        described = site.other(self.descriptor)
        if not described.descriptor_class().describes_data:
            raise AnnotationError(f"{self.descriptor} does not describe a buffer")
        name, role = described.name, site.roles[self.descriptor]
        vectorized = isinstance(role, Descriptor) and role.vectorized
        binding = self._binding(
            site,
            f"check.{'vectors' if vectorized else 'tensor'}({site.label}, $, {name});",
            BufferDoc(
                site.name,
                "",
                f"`{name}.data_type`",
                f"`{name}.size_in_bytes` bytes{_ALIGNED * vectorized}",
            ),
        )
        if self.otherwise is None:
            return binding
        stand_in = site.other(self.otherwise).name
        return replace(binding, argument=f"({site.name}.get() ? {site.name} : {stand_in}).get()")


class DeviceArray(_Buffer):
    """`elements` values of `type`. `unchecked` says what of it the host cannot check.

    A `vectorized` array must be aligned as a workspace is.
    """

    role: Literal["device_array"] = "device_array"
    type: Expression
    elements: Expression | None = None
    unchecked: str = ""
    vectorized: bool = False

    @model_validator(mode="after")
    def _has_a_length(self) -> Self:
        if not (self.elements or self.unchecked):
            raise ValueError("a device_array needs elements, or unchecked to say why it has none")
        return self

    def bind(self, site: Site) -> Binding:
        data_type, elements = site.term(self.type), site.term(self.elements or "0")
        size = (
            f"`{elements.text}` elements{_ALIGNED * self.vectorized}"
            if self.elements
            else "not checked"
        )
        check = "vectors" if self.vectorized else "array"
        return self._binding(
            site,
            f"check.{check}({site.label}, $, {data_type.cpp}, {elements.cpp});",
            BufferDoc(site.name, "", f"`{data_type.text}`", size, unchecked=self.unchecked),
        )


class Space(_Buffer):
    """A buffer whose length cuDNN is told, through the parameter `size`.

    cuDNN checks that length, and `needs` is evaluated only to explain a failure. Where it does
    not check, `verify` has the wrapper evaluate `needs` once and compare on every call.
    """

    role: Literal["space"] = "space"
    size: Identifier
    needs: Expression | None = None
    verify: bool = False
    type: Expression | None = None

    def implies(self, c_name: str) -> Mapping[str, Role]:
        return {self.size: _SpaceSize()}

    def bind(self, site: Site) -> Binding:
        data_type = site.term(self.type) if self.type else None
        needs = site.term(self.needs) if self.needs else None
        typed = f", {data_type.cpp}" if data_type else ""
        binding = self._binding(
            site,
            f"check.space({site.label}, ${typed});",
            BufferDoc(
                site.name,
                "",
                f"`{data_type.text}` or bytes" if data_type else "any",
                f"`{needs.text}` bytes" if needs else "any",
            ),
        )
        if needs is None:
            return binding
        size, query = site.other(self.size).name, f"[&] {{ return {needs.cpp}; }}"
        return replace(
            binding,
            checks=binding.checks + (self._verification(site, needs) if self.verify else ()),
            on_failure=(f"failure.blame_if_short({site.label}, {size}, {query});",),
        )

    @staticmethod
    def _verification(site: Site, needs: Term) -> tuple[str, ...]:
        handle = site.term("handle").cpp
        inputs = ["check.function()", site.label, *(n for n in needs.inputs if n != handle)]
        key = f"{site.name}_key"
        size = f"{handle}.sizes().get({key}, [&] {{ return {needs.cpp}; }})"
        return (
            f"const auto {key} = detail::fingerprint({', '.join(inputs)});",
            f"check.holds({site.label}, detail::bytes({site.name}), {size});",
        )


class _SpaceSize(Role):
    def bind(self, site: Site) -> Binding:
        buffers = [
            site.other(c_name).name
            for c_name, role in site.roles.items()
            if isinstance(role, Space) and role.size == site.parameter.name
        ]
        return Binding(
            site.name,
            parameter(site, "std::size_t"),
            raw_only=True,
            forward=f"detail::bytes({', '.join(buffers)})",
        )


class KeptBuffer(Role):
    """Device memory of `needs` bytes that a descriptor goes on using, and so keeps alive."""

    role: Literal["kept_buffer"] = "kept_buffer"
    size: Identifier
    needs: Expression

    def implies(self, c_name: str) -> Mapping[str, Role]:
        return {self.size: _KeptSize(buffer=c_name)}

    def bind(self, site: Site) -> Binding:
        name, needs = site.name, site.term(self.needs)
        return Binding(
            f"{name}.view().data()",
            parameter(site, "const KeptBuffer&"),
            requirements=(
                f"const detail::Checks check(call.function(), {site.term('handle.device').cpp});",
                f"check.space({site.label}, {name}.view());",
                f"check.holds({site.label}, {name}.view().size(), {needs.cpp});",
            ),
            stored_as="KeptBuffer",
            buffer_doc=BufferDoc(name, "out", "any", f"`{needs.text}` bytes", "kept"),
        )


class _KeptSize(Role):
    buffer: str

    def bind(self, site: Site) -> Binding:
        return Binding(f"{site.other(self.buffer).name}.view().size_in_bytes()")
