"""Turns one C function into its wrapper, by giving each parameter a role."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from .. import api_model as api
from .. import c_model as c
from .. import names
from ..errors import AnnotationError
from ..expressions import Scope, Term, call_term, translate
from ..roles.base import Binding, DescriptorClass, Role
from ..roles.descriptors import Created, Self
from ..roles.values import GroupSetting, Value
from ..text import string_literal
from .catalog import STATUS, Catalog
from .families import Family
from .rules import infer_roles

# Variables of the generated code.
_LOCALS = ("call", "check", "failure", "subscription")


class UnknownParametersError(AnnotationError):
    def __init__(self, parameters: list[c.Parameter]) -> None:
        listed = ", ".join(f"`{each.type} {each.name}`" for each in parameters)
        super().__init__(f"no role is known for {listed}")
        self.parameters = tuple(each.name for each in parameters)


@dataclass
class Binder:
    """Binds each function once, when first asked: a size query before the call that uses it."""

    catalog: Catalog
    families: Mapping[str, Family]
    callees: dict[str, set[str]] = field(default_factory=dict)
    _bound: dict[str, api.Function | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.classes = {native: family.as_class for native, family in self.families.items()}
        self.owners = {
            name: family
            for family in self.families.values()
            for name in (family.create, family.destroy, *family.members)
        }

    def bind(self, c_name: str) -> api.Function:
        if c_name not in self.catalog.functions:
            raise AnnotationError(f"cuDNN {self.catalog.header.version} has no {c_name}")
        if c_name not in self._bound:
            self._bound[c_name] = None
            try:
                self._bound[c_name] = _Call(self, self.catalog.functions[c_name]).wrapper()
            except AnnotationError:
                del self._bound[c_name]
                raise
        if function := self._bound[c_name]:
            return function
        raise AnnotationError(f"the annotations of {c_name} call it in turn")

    def scope(self, caller: str, symbols: Mapping[str, Term]) -> Scope:
        """A call takes its arguments from the symbols of the same name, unless it is given them."""

        def lookup(name: str) -> Term:
            if term := symbols.get(name) or self.catalog.globals.get(name):
                return term
            raise AnnotationError(f"{name} is not a parameter, a setting or a cuDNN constant")

        def call(c_name: str, given: Mapping[str, Term]) -> Term:
            callee = self.bind(c_name)
            if c_name in self.owners:
                raise AnnotationError(f"{c_name} is a member function")
            taken = {self.catalog.respell(each.source) for each in callee.parameters}
            if unknown := [name for name in given if self.catalog.respell(name) not in taken]:
                raise AnnotationError(f"{c_name} takes no {', '.join(sorted(unknown))}")
            self.callees.setdefault(caller, set()).add(c_name)
            known = {self.catalog.respell(n): term for n, term in {**symbols, **given}.items()}
            arguments = [
                known.get(self.catalog.respell(each.source)) or lookup(each.source)
                for each in callee.parameters
            ]
            term = replace(call_term(callee.name, "", arguments), text=f"{callee.name}(...)")
            fields = {
                each.source: replace(
                    term, cpp=f"{term.cpp}.{each.name}", text=f"{term.text}.{each.name}"
                )
                for each in callee.outputs
            }
            return replace(term, members=fields if len(fields) > 1 else {})

        return Scope(lookup, call)


class _Call:
    """One C function with the role of each of its parameters."""

    def __init__(self, binder: Binder, function: c.Function) -> None:
        self.binder, self.catalog, self.function = binder, binder.catalog, function
        self.note = self.catalog.note(function.name)
        self.parameters = {each.name: each for each in function.parameters}
        self.roles = self._assign_roles()
        self.sites = {name: _Site(self, each) for name, each in self.parameters.items()}
        for name, count in Counter(site.name for site in self.sites.values()).items():
            if count > 1:
                raise AnnotationError(f"two parameters would be named {name}")
        self.symbols = {name: self.roles[name].symbol(site) for name, site in self.sites.items()}
        for role in self.roles.values():
            if isinstance(role, GroupSetting):
                self.symbols |= self._group_symbols(role)

    def _assign_roles(self) -> dict[str, Role]:
        roles: dict[str, Role] = {}
        inferred = infer_roles(self.catalog, self.binder.classes, self.function)
        annotated = {n: role for n, role in self.note.parameters.items() if n in self.parameters}
        for name, role in annotated.items():
            if not role.fits(written := self.parameters[name].type):
                raise AnnotationError(f"the role of `{written} {name}` does not fit its type")
        for layer in ({n: role for n, role in inferred.items() if n not in annotated}, annotated):
            implied = [role.implies(name) for name, role in layer.items()]
            companions = {n: role for each in reversed(implied) for n, role in each.items()}
            # A rule takes a count for a plain value; only an annotation outranks its array.
            roles |= {**companions, **layer} if layer is annotated else {**layer, **companions}
        if absent := roles.keys() - self.parameters.keys():
            raise AnnotationError(f"there is no parameter {', '.join(sorted(absent))}")
        if family := self.binder.owners.get(self.function.name):
            roles |= self._member_roles(family, roles)
        if unknown := [each for name, each in self.parameters.items() if name not in roles]:
            raise UnknownParametersError(unknown)
        return {name: roles[name] for name in self.parameters}

    def _member_roles(self, family: Family, roles: Mapping[str, Role]) -> dict[str, Role]:
        own = next(n for n, each in self.parameters.items() if each.type.base == family.native)
        if self.function.name == family.create:
            return {own: Created(destroy=f"calls::{self.catalog.snake_case(family.destroy)}")}
        changed: dict[str, Role] = {}
        for name, role in roles.items():
            if setting := family.setting_for(name):
                note = family.note.settings[setting]
                bounds = {"min": note.min, "max": note.max} if isinstance(role, Value) else {}
                changed[name] = role.model_copy(update={"name": setting, **bounds})
        return {**changed, own: Self(name="self", verified=self.function.name != family.destroy)}

    def _group_symbols(self, role: GroupSetting) -> dict[str, Term]:
        members = {
            name: role.model_copy(update={"field": name}).symbol(next(iter(self.sites.values())))
            for name in self.catalog.notes.merged.groups[role.group].settings
        }
        inputs = tuple(term.cpp for term in members.values())
        group = Term(role.variable, role.variable, members, inputs)
        return {role.group: group, role.variable: group}

    def term(self, source: str, aliases: Mapping[str, str] | None = None) -> Term:
        extra = {alias: self.symbols[name] for alias, name in (aliases or {}).items()}
        return translate(source, self.binder.scope(self.function.name, self.symbols | extra))

    def wrapper(self) -> api.Function:
        bindings = [self.roles[name].bind(site) for name, site in self.sites.items()]
        outputs = tuple(each.output for each in bindings if each.output)
        result_type, result = self._result(outputs)
        repeats = [f"detail::fit({each.repeat_while})" for each in bindings if each.repeat_while]
        return api.Function(
            name=self.catalog.snake_case(self.function.name),
            c_name=self.function.name,
            deprecated=self.function.deprecated,
            doc=tuple(filter(None, (self.note.doc, *(each.doc for each in bindings)))),
            parameters=tuple(each.parameter for each in bindings if each.parameter),
            storage={
                b.parameter.name: b.stored_as for b in bindings if b.parameter and b.stored_as
            },
            prepare=(
                *(line for each in bindings for line in each.requirements),
                *self._requirements(),
                *(line for each in bindings for line in each.prepare),
            ),
            arguments=tuple(each.argument for each in bindings),
            returns_status=self.function.result.base == STATUS,
            repeat_while=f"!detail::all({', '.join(repeats)})" if repeats else "",
            on_failure=tuple(line for each in bindings for line in each.on_failure),
            outputs=outputs,
            result_type=result_type,
            result=result,
            checked=self._checked(bindings),
            buffers=tuple(each.buffer_doc for each in bindings if each.buffer_doc),
        )

    def _requirements(self) -> list[str]:
        return [
            each.statement(self.term(each.argument).cpp, self.term(each.that))
            for each in self.note.requires
        ]

    def _result(self, outputs: tuple[api.Output, ...]) -> tuple[str, str]:
        returned = self.function.result
        if str(returned) not in (STATUS, "void"):
            if str(returned) == "const char*" and not outputs:
                return "std::string_view", ""
            plain = self.catalog.is_value(returned.base) and returned.base not in self.catalog.enums
            if outputs or returned.pointers or not plain:
                raise AnnotationError(f"no rule covers its return type, `{returned}`")
            return self.catalog.value_type(returned.base), ""
        if len(outputs) > 1:
            struct = names.pascal_case(self.catalog.respell(self.function.name)) + "Result"
            return struct, f"{{{', '.join(f'.{o.name} = {o.value}' for o in outputs)}}}"
        return (outputs[0].type, outputs[0].value) if outputs else ("void", "")

    def _checked(self, bindings: list[Binding]) -> api.CheckedOverload | None:
        if not any(each.buffer for each in bindings):
            return None
        devices = (term.members.get("device") for term in self.symbols.values())
        return api.CheckedOverload(
            parameters=tuple(
                each.buffer or each.parameter
                for each in bindings
                if each.parameter and not each.raw_only
            ),
            device=next((device.cpp for device in devices if device), "detail::current_device()"),
            checks=tuple(line for each in bindings for line in each.checks),
            forwarded=tuple(
                each.forward or each.parameter.name for each in bindings if each.parameter
            ),
        )


@dataclass(frozen=True)
class _Site:
    call: _Call
    parameter: c.Parameter

    @property
    def name(self) -> str:
        role = self.roles[self.parameter.name]
        name = role.name or self.call.catalog.snake_case(self.parameter.name)
        return f"{name}_" if name in _LOCALS else names.escape(name)

    @property
    def label(self) -> str:
        return string_literal(self.name)

    @property
    def roles(self) -> Mapping[str, Role]:
        return self.call.roles

    @property
    def first_data_descriptor(self) -> str:
        for name, each in self.call.parameters.items():
            owner = self.call.binder.classes.get(each.type.base)
            if owner and owner.describes_data:
                return name
        raise AnnotationError(f"{self.parameter.name} needs a tensor to take its data type from")

    def other(self, c_name: str) -> "_Site":
        if c_name not in self.call.parameters:
            raise AnnotationError(
                f"{self.parameter.name} refers to {c_name}, which is no parameter"
            )
        return _Site(self.call, self.call.parameters[c_name])

    def term(self, source: str, aliases: Mapping[str, str] | None = None) -> Term:
        return self.call.term(source, aliases)

    def value_type(self, c_type: str = "") -> str:
        return self.call.catalog.value_type(c_type or self.parameter.type.base)

    def element_type(self) -> str:
        return "std::byte" if self.parameter.type.base == "void" else self.value_type()

    def is_enum(self) -> bool:
        return self.parameter.type.base in self.call.catalog.enums

    def struct_fields(self) -> tuple[c.Parameter, ...]:
        return self.call.catalog.header.structs.get(self.parameter.type.base, ())

    def descriptor_class(self) -> DescriptorClass:
        if owner := self.call.binder.classes.get(self.parameter.type.base):
            return owner
        raise AnnotationError(f"`{self.parameter.type} {self.parameter.name}` has no C++ class")
