"""The types and names of one header, as the C++ library spells them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from .. import api_model as api
from .. import c_model as c
from .. import names
from ..expressions import Term
from ..notes import Notes
from ..schema import FunctionNote
from .enums import bind_constants, bind_enum

STATUS = "cudnnStatus_t"
_NUMBERS = {
    *("int", "unsigned int", "long", "unsigned long", "long long", "unsigned long long"),
    *("float", "double", "char"),
}
_STD_NUMBERS = {"size_t", *(f"{u}int{bits}_t" for u in ("", "u") for bits in (8, 16, 32, 64))}
_CUDA_VALUES = {"cudaStream_t", "cudaGraph_t", "libraryPropertyType"}
_NO_NOTE = FunctionNote()


@dataclass(frozen=True)
class Catalog:
    header: c.Header
    notes: Notes

    @cached_property
    def functions(self) -> Mapping[str, c.Function]:
        """With each parameter under its pinned name, where NVIDIA has renamed it."""
        return {name: self._pinned(function) for name, function in self.header.functions.items()}

    @cached_property
    def enums(self) -> Mapping[str, api.Enum]:
        notes = self.notes.merged.enums
        return {name: bind_enum(enum, notes.get(name)) for name, enum in self.header.enums.items()}

    @cached_property
    def constants(self) -> tuple[api.Constant, ...]:
        return bind_constants(self.header, self.notes.merged.constants)

    @cached_property
    def globals(self) -> Mapping[str, Term]:
        """The enumerators and constants that expressions can name."""
        terms = {each.c_name: Term(each.name, each.name) for each in self.constants}
        for enum in self.enums.values():
            for each in enum.enumerators:
                terms[each.c_name] = Term(f"{enum.name}::{each.name}", each.printed)
        return terms

    def note(self, function: str) -> FunctionNote:
        return self.notes.merged.functions.get(function, _NO_NOTE)

    def respell(self, c_name: str) -> str:
        for written, meant in self.notes.merged.spellings.items():
            c_name = c_name.replace(written, meant)
        return c_name

    def snake_case(self, c_name: str) -> str:
        return names.snake_case(self.respell(c_name))

    def is_value(self, c_type: str) -> bool:
        return (
            c_type in _NUMBERS
            or c_type in _STD_NUMBERS
            or c_type in _CUDA_VALUES
            or c_type in self.header.enums
            or c_type in self.header.integer_typedefs
        )

    def value_type(self, c_type: str) -> str:
        if c_type in self.enums:
            return self.enums[c_type].name
        if c_type in _STD_NUMBERS:
            return f"std::{c_type}"
        return self.header.integer_typedefs.get(c_type, c_type)

    def _pinned(self, function: c.Function) -> c.Function:
        renamed = self.note(function.name).renamed
        parameters = (replace(p, name=renamed.get(p.name, p.name)) for p in function.parameters)
        return replace(function, parameters=tuple(parameters))
