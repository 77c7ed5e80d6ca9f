"""Builds the class of each descriptor kind from its typed attributes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

from .. import api_model as api
from ..classify.catalog import Catalog
from ..errors import AnnotationError, GeneratorError
from ..expressions import Scope, Term, call_term, translate
from ..text import string_literal
from .attributes import Attributes, Typed, is_operation
from .model import Attribute, Field, Getter, Graph, Kind, Untyped
from .schema import ANY_OPERATION, KindNote, stem_of

# Each is a function of the same name in cudnnpp::detail.
_HELPERS = frozenset(
    {"graph_dims", "graph_strides", "graph_lanes", "graph_lane_axis", "next_tensor_id"}
)
_MEMBERS = ("element_count", "fields", "kind", "native", "operands", "untyped")
_GIVEN, _TAKEN = ("get", "both"), ("set", "both")
_OWN_TYPES = {"Shape": ("Shape", ""), "string": ("std::string", "{}")}


def bind_graph(catalog: Catalog) -> tuple[Graph, list[Untyped]]:
    attributes = Attributes(catalog)
    typed, untyped = attributes.classify()
    returned = {a.note.kind for each in typed.values() for a in each if a.note.access in _GIVEN}
    kinds = {}
    for stem, enumerator in attributes.kinds.items():
        builder = _KindBuilder(attributes, enumerator, typed[enumerator.c_name], returned)
        try:
            kinds[stem] = builder.build()
        except AnnotationError as error:
            message = f"the annotation of {enumerator.c_name} does not fit: {error}"
            raise GeneratorError(message) from error
    needs = {stem: sorted(kind.needs) for stem, kind in kinds.items()}
    return Graph(tuple(kinds[stem] for stem in TopologicalSorter(needs).static_order())), untyped


def _value_type(each: Typed) -> str:
    return f"List<{each.element}>" if each.note.many else each.element


def _can_be_empty(each: Typed) -> bool:
    return each.note.many or each.element == "std::string"


def _derived_type(each: Typed) -> str:
    """Stated in full, because cuDNN reads as many bytes as the attribute's own type has."""
    is_plain = each.note.required or _can_be_empty(each)
    return _value_type(each) if is_plain else f"std::optional<{each.element}>"


@dataclass(frozen=True)
class _KindBuilder:
    attributes: Attributes
    enumerator: api.Enumerator
    typed: Sequence[Typed]
    returned: set[str | None]

    @property
    def _note(self) -> KindNote:
        return self.attributes.note(self.enumerator.c_name)

    @property
    def _settable(self) -> list[Typed]:
        return [each for each in self.typed if each.note.access in _TAKEN]

    @property
    def _is_returned(self) -> bool:
        return stem_of(self.enumerator.c_name) in self.returned

    def build(self) -> Kind:
        c_name = self.enumerator.c_name
        fields = self._fields()
        names = Counter((*_MEMBERS, *self._note.own_fields, *(each.field for each in self.typed)))
        name, count = names.most_common(1)[0]
        if count > 1:
            raise AnnotationError(f"two of its members would be named {name}")
        if unknown := set(self._note.positional) - fields.keys():
            raise AnnotationError(f"it has no field {min(unknown)!r}")
        held = {each.note.kind for each in self.typed if each.note.kind}
        return Kind(
            name=self.attributes.class_name(c_name),
            c_name=c_name,
            enumerator=self.enumerator.name,
            doc=self._note.doc,
            is_operation=is_operation(c_name),
            constructible=bool(self._settable) or not self.typed,
            returned=self._is_returned,
            move_only=self._note.move_only,
            attributes=tuple(map(self._row, self.typed)),
            fields=tuple(fields.values()),
            positional=tuple(fields[name] for name in self._note.positional),
            statements=tuple(self._statements()),
            getters=tuple(self._getters(fields)),
            needs=frozenset(held - {ANY_OPERATION, stem_of(c_name)}),
        )

    def _row(self, each: Typed) -> Attribute:
        held = self.attributes.kinds.get(each.note.kind or "")
        return Attribute(
            each.enumerator.name,
            each.enumerator.c_name,
            each.field,
            each.tag,
            held.name if held else "",
            _can_be_empty(each),
            each.note.access in _TAKEN,
        )

    def _fields(self) -> dict[str, Field]:
        fields = [self._field(each) for each in self._settable if not each.note.derived]
        for name, own in self._note.own_fields.items():
            cpp_type, default = _OWN_TYPES[own.type]
            place = next((n for n, f in enumerate(fields) if f.name == own.after), len(fields))
            fields.insert(place + 1, Field(cpp_type, name, default, not default, own.doc, ""))
        return {field.name: field for field in fields}

    def _field(self, each: Typed) -> Field:
        note, cpp_type, default = each.note, _value_type(each), ""
        if note.default:
            default = self._translate(note.default).cpp
        elif not note.required:
            cpp_type = cpp_type if _can_be_empty(each) else f"std::optional<{cpp_type}>"
            default = "{}"
        elif not note.kind and not _can_be_empty(each):
            cpp_type = f"Required<{cpp_type}>"
        written = "Written." if each.use == "written" else ""
        doc = note.doc or written
        return Field(cpp_type, each.field, default, not default, doc, each.enumerator.c_name)

    def _statements(self) -> Iterator[str]:
        for each in self._settable:
            if each.note.derived:
                value = self._translate(each.note.derived).cpp
                yield f"const {_derived_type(each)} {each.field} = {value};"
        if self._note.atomics:
            switch = self._note.atomics_unless
            has_switch = any(each.field == switch for each in self._settable)
            guard = f"if (!fields.{switch}.value_or(false)) " if has_switch else ""
            yield f"{guard}builder.may_use_atomics();"
        for each in self._settable:
            value = each.field if each.note.derived else f"fields.{each.field}"
            attribute = f"Name::{each.enumerator.name}"
            if each.note.required and _can_be_empty(each):
                yield f"builder.require({string_literal(each.field)}, !{value}.empty());"
            if each.note.when_empty:
                test = f"{value}.empty()" if _can_be_empty(each) else f"!{value}"
                filling = self._filling(each, each.note.when_empty)
                yield from (f"if ({test}) {{", f"  {value} = {filling};", "}")
            if each.note.compute_type:
                yield f"builder.set_compute_type({attribute}, {value});"
            elif each.note.scale:
                yield f"builder.set_scale({attribute}, {value});"
            elif each.use:
                yield f"builder.set({attribute}, {value}, Use::{each.use});"
            else:
                yield f"builder.set({attribute}, {value});"

    def _filling(self, each: Typed, source: str) -> str:
        filling = self._translate(source).cpp
        is_foreign = each.note.many and not filling.startswith("fields.")
        return f"detail::list_of<{each.element}>({filling})" if is_foreign else filling

    def _getters(self, fields: Mapping[str, Field]) -> Iterator[Getter]:
        """What cuDNN hands out has no fields, so the getters of such a kind ask cuDNN."""
        if not self._is_returned:
            asked = {each.field for each in self.typed if each.note.access == "both"}
            yield from (self._field_getter(f) for f in fields.values() if f.name not in asked)
        for each in self.typed:
            can_ask = not each.note.kind or each.note.kind in self.returned
            if each.note.access == "query":
                value = f"detail::ask(*this, Name::{each.enumerator.name}, other)"
                parameter = f"const {each.element}& other"
                yield Getter("bool", each.field, value, True, each.note.doc, parameter)
            elif can_ask and (each.note.access != "set" or self._is_returned):
                yield self._asking_getter(each)

    def _field_getter(self, field: Field) -> Getter:
        each = next((each for each in self.typed if each.field == field.name), None)
        value = f"fields().{field.name}"
        if not each or _can_be_empty(each) or each.note.kind:
            return Getter(f"const {field.type}&", field.name, value, asks=False)
        if each.note.when_empty or each.note.compute_type:
            return Getter(each.element, field.name, f"*{value}", asks=False)
        cpp_type = each.element if field.required else field.type
        return Getter(cpp_type, field.name, value, asks=False)

    @staticmethod
    def _asking_getter(each: Typed) -> Getter:
        has_limit = each.note.many and bool(each.note.kind)
        function = "read_list" if each.note.many else "read_value"
        arguments = f"*this, Name::{each.enumerator.name}" + (", limit" if has_limit else "")
        value = f"detail::{function}<{each.element}>({arguments})"
        limit = ("std::size_t limit", "all_the_rest") if has_limit else ("", "")
        return Getter(_value_type(each), each.field, value, True, each.note.doc, *limit)

    def _translate(self, source: str) -> Term:
        return translate(source, Scope(self._lookup, self._call))

    def _lookup(self, name: str) -> Term:
        settable = {each.field: each for each in self._settable}
        if name in settable and settable[name].note.derived:
            return Term(name, name)
        if name in settable or name in self._note.own_fields:
            return Term(f"fields.{name}", name)
        if name in self.attributes.catalog.globals:
            return self.attributes.catalog.globals[name]
        raise AnnotationError(f"{name!r} is no field and no enumerator")

    @staticmethod
    def _call(name: str, arguments: Mapping[str, Term]) -> Term:
        if name not in _HELPERS:
            raise AnnotationError(f"{name!r} is not one of {', '.join(sorted(_HELPERS))}")
        return call_term(f"detail::{name}", name, list(arguments.values()))
