"""Builds the class of each C handle type from its family of functions."""

from collections.abc import Iterator, Mapping

from .. import api_model as api
from .. import names
from ..errors import AnnotationError
from ..expressions import Term, translate
from ..schema import StepNote
from ..text import string_literal
from .families import Family, noun, noun_position
from .functions import Binder

_MOST_POSITIONAL = 5
_HANDLE = "handle"


class DescriptorBuilder:
    def __init__(self, binder: Binder, family: Family) -> None:
        self.binder, self.family, self.note = binder, family, family.note
        self.members = {name: binder.bind(name) for name in family.members}
        self.types = {name: self._setting_type(name) for name in self.note.settings}
        self.symbols = self._symbols("settings")
        self.context = self._handle_for(self.note.write)
        self.told = self._told()

    def build(self) -> api.Descriptor:
        settings = tuple(self._setting(name) for name in self.note.settings)
        create = self.binder.bind(self.family.create)
        return api.Descriptor(
            name=self.family.as_class.name,
            native=self.family.native,
            doc=self.note.doc,
            features=self.family.as_class.features,
            create=create,
            destroy=self.binder.bind(self.family.destroy),
            settings=settings,
            accessors=tuple(self._accessors()),
            context=self.context,
            has_defaults=all(each.default for each in settings) and not self.context,
            has_requirements=bool(self.note.requires),
            is_blind=not self.note.read,
            positional=_positional(settings),
            told=self.told,
            complete=tuple(self._complete()),
            write=tuple(self._write(step) for step in self.note.write),
            read=tuple(self._read(extra=False)),
            read_extras=tuple(self._read(extra=True)),
            extent=self._cpp(self.note.extent) if self.note.extent else "",
            methods=tuple(self._methods()),
            c_calls=tuple(self.members.values()),
        )

    def _setting_type(self, name: str) -> str:
        stored = (self.members[step.call].storage.get(name) for step in self.note.write)
        if cpp_type := next(filter(None, (self.note.settings[name].type, *stored)), None):
            return cpp_type
        raise AnnotationError(f"the setting {name} has no role that can be stored")

    def _symbols(self, holder: str) -> dict[str, Term]:
        symbols = {name: Term(f"{holder}.{name}", name) for name in self.note.settings}
        for name, setting in self.note.settings.items():
            if setting.derived:
                derived = self._cpp(setting.derived, symbols)
                symbols[name] = Term(f"{holder}.{name}.value_or({derived})", name)
        return symbols | {name: Term(name, name) for name in (_HANDLE, "min_rank")}

    def _cpp(self, source: str, symbols: Mapping[str, Term] | None = None) -> str:
        scope = self.binder.scope(self.family.native, symbols or self.symbols)
        return translate(source, scope).cpp

    def _handle_for(self, steps: tuple[StepNote, ...]) -> tuple[api.Parameter, ...]:
        parameters = (each for step in steps for each in self.members[step.call].parameters)
        return tuple({each for each in parameters if each.name == _HANDLE})

    def _told(self) -> tuple[api.Parameter, ...]:
        """What C cannot say of a descriptor: with no getter, that is every setting."""
        if not self.note.read:
            return tuple(api.Parameter.holding(t, name) for name, t in self.types.items())
        return self._handle_for(self.note.read) + tuple(
            api.Parameter.holding(told.type, name, self._cpp(told.default) if told.default else "")
            for name, told in self.note.told.items()
        )

    def _setting(self, name: str) -> api.Setting:
        note, cpp_type = self.note.settings[name], self.types[name]
        default = self._cpp(note.default) if note.default else ""
        if note.derived:
            cpp_type, default = f"std::optional<{cpp_type}>", "std::nullopt"
        return api.Setting(cpp_type, name, "{}" if note.when_empty else default, note.doc)

    def _accessors(self) -> Iterator[api.Accessor]:
        symbols = self._symbols("settings_")
        for name, setting in self.note.settings.items():
            cpp_type = api.Parameter.holding(self.types[name], name).type
            yield api.Accessor(cpp_type, name, symbols[name].cpp, "", not setting.derived)
        for name, each in self.note.properties.items():
            yield api.Accessor(each.type, name, self._cpp(each.value, symbols), each.doc, False)

    def _complete(self) -> Iterator[api.Step]:
        for name, setting in self.note.settings.items():
            if setting.when_empty:
                filled = f"settings.{name} = {self._cpp(setting.when_empty)};"
                yield api.Step(filled, f"settings.{name}.empty()")
        for each in self.note.requires:
            condition = Term(self._cpp(each.that), "")
            yield api.Step(each.statement(each.argument, condition))

    def _invocation(self, step: StepNote, symbols: Mapping[str, Term]) -> str:
        function = self.members[step.call]
        arguments = (
            self._cpp(step.arguments.get(each.source, each.name), symbols)
            for each in function.parameters
        )
        return f"calls::{function.name}({', '.join(arguments)})"

    def _write(self, step: StepNote) -> api.Step:
        invocation = self._invocation(step, self.symbols | {"self": Term.variable("self")})
        return api.Step(f"{invocation};", self._cpp(step.when) if step.when else "")

    def _read(self, *, extra: bool) -> Iterator[str]:
        if not self.note.read and not extra:
            yield from (f"settings.{name} = {name};" for name in self.types)
        known = {name: Term.variable(name) for name in ("self", *(p.name for p in self.told))}
        for step in self.note.read:
            if step.extra != extra:
                continue
            function = self.members[step.call]
            result = "_".join(["reported", *self._member_words(step.call)[1:]])
            yield f"const auto {result} = {self._invocation(step, self.symbols | known)};"
            values = {
                each: Term(f"{result}.{each.name}" if function.outputs[1:] else result, each.name)
                for each in function.outputs
            }
            symbols = self.symbols | known | {each.source: term for each, term in values.items()}
            read = {each.name: term.cpp for each, term in values.items() if each.name in self.types}
            read |= {name: self._cpp(source, symbols) for name, source in step.settings.items()}
            for name, value in read.items():
                if self.types.get(name, "").startswith("Shared<"):
                    yield f"settings.{name}.point_at({value});"
                else:
                    yield f"settings.{name} = {value};"

    def _member_words(self, c_name: str) -> list[str]:
        words = names.words(self.binder.catalog.respell(c_name))
        if (start := noun_position(words, self.family.native)) is not None:
            words = words[:start] + words[start + len(noun(self.family.native)) :]
        return [word for word in words if word != "descriptor"]

    def _methods(self) -> Iterator[api.Method]:
        """The main setters are reached through the constructor and `set`."""
        main = {step.call for step in self.note.write if not step.extra}
        for c_name, function in self.members.items():
            if c_name in main:
                continue
            name = self.binder.catalog.note(c_name).member_name
            arguments = ("native()" if p.name == "self" else p.name for p in function.parameters)
            yield api.Method(
                name or "_".join(self._member_words(c_name)),
                function,
                tuple(each for each in function.parameters if each.name != "self"),
                f"calls::{function.name}({', '.join(arguments)})",
                None if function.outputs else tuple(self._updates(function)),
            )

    def _updates(self, setter: api.Function) -> Iterator[str]:
        for each in setter.parameters:
            if each.name in self.types:
                yield f"settings.{each.name} = {each.name};"
            elif setter.storage.get(each.name, "").startswith("Shared<"):
                yield f"retained_.push_back({each.name}.share());"
        if self._rereads(setter):
            given = {_HANDLE: _HANDLE, **self.binder.catalog.note(setter.c_name).told}
            symbols = {each.source: Term.variable(each.name) for each in setter.parameters}
            told = [
                self._cpp(given[p.name], symbols) if p.name in given else p.default
                for p in self.told
            ]
            if not all(told):
                needed = string_literal(", ".join(each.name for each in self.told))
                raise AnnotationError(f"{setter.c_name} needs `told` for {needed}")
            yield f"read_settings({', '.join(['native()', 'settings', *told])});"

    def _rereads(self, setter: api.Function) -> bool:
        """A setter of the whole descriptor may change settings that it does not take."""
        whole = "descriptor" in names.words(setter.c_name)
        extra = any(step.call == setter.c_name for step in self.note.write)
        readable = self.note.read and set(self._handle_for(self.note.read)) <= {*setter.parameters}
        # Read back from C, a kept buffer would be no more than borrowed.
        return whole and not extra and bool(readable) and "KeptBuffer" not in self.types.values()


def _positional(settings: tuple[api.Setting, ...]) -> tuple[api.Parameter, ...]:
    if len(settings) > _MOST_POSITIONAL:
        return ()
    last_required = max((n for n, each in enumerate(settings) if not each.default), default=0)
    return tuple(
        api.Parameter.holding(each.type, each.name, each.default if n > last_required else "")
        for n, each in enumerate(settings)
    )
