"""The C model to the API model, by rules and annotations."""

from .. import api_model as api
from .. import c_model as c
from ..errors import AnnotationError, GeneratorError
from ..graph.kinds import bind_graph
from ..graph.labels import bind_labels
from ..notes import Notes
from .catalog import Catalog
from .descriptors import DescriptorBuilder
from .families import find_families
from .functions import Binder
from .topics import Topics, index
from .unchecked import bind_unchecked


def classify(header: c.Header, notes: Notes) -> api.Api:
    catalog = Catalog(header, notes)
    _require_distinct_names(catalog)
    binder, descriptors, failures = _bind_descriptors(catalog)
    functions: dict[str, api.Function] = {}
    for name in catalog.functions:
        if name not in binder.owners and name not in failures:
            try:
                functions[name] = binder.bind(name)
            except AnnotationError as error:
                failures[name] = _tolerate(notes, name, error)
    topics = Topics(binder, descriptors, functions).build()
    unchecked = tuple(
        bind_unchecked(catalog, function, failures[name])
        for name, function in catalog.functions.items()
        if name in failures
    )
    support = _support(catalog)
    graph, untyped_attributes = bind_graph(catalog) if support["graph_api"] else (None, [])
    labels, untyped_labels = bind_labels(catalog, descriptors)
    return api.Api(
        header.version,
        tuple(catalog.enums.values()),
        catalog.constants,
        _data_types(catalog),
        support,
        topics,
        unchecked,
        index(topics, unchecked),
        graph,
        tuple(labels),
        (*untyped_attributes, *untyped_labels),
    )


def _require_distinct_names(catalog: Catalog) -> None:
    first: dict[str, str] = {}
    for c_name in catalog.functions:
        name = catalog.snake_case(c_name)
        if (other := first.setdefault(name, c_name)) != c_name:
            raise GeneratorError(
                f"{other} and {c_name} would both be named {name}; "
                "respell one under [spellings] in an annotation file"
            )


def _bind_descriptors(
    catalog: Catalog,
) -> tuple[Binder, dict[str, api.Descriptor], dict[str, AnnotationError]]:
    """A class that cannot be built is dropped, which may take others that use it along."""
    families = find_families(catalog)
    failures: dict[str, AnnotationError] = {}
    while True:
        binder = Binder(catalog, families)
        descriptors = {}
        for native, family in families.items():
            steps = {step.call for step in (*family.note.write, *family.note.read)}
            for name in family.members:
                try:
                    binder.bind(name)
                except AnnotationError as error:
                    failures[name] = _tolerate(catalog.notes, name, error)
            try:
                usable = family.without(failures.keys() - steps)
                descriptors[native] = DescriptorBuilder(binder, usable).build()
            except AnnotationError as error:
                cause = AnnotationError(f"{native} has no class: {error}")
                for name in (family.create, family.destroy, *family.members):
                    failures.setdefault(name, _tolerate(catalog.notes, native, cause))
        if descriptors.keys() == families.keys():
            return binder, descriptors, failures
        families = {native: families[native] for native in descriptors}


def _tolerate(notes: Notes, name: str, error: AnnotationError) -> AnnotationError:
    if name in notes.users_own:
        raise GeneratorError(f"the annotation of {name} does not fit: {error}") from error
    return error


def _data_types(catalog: Catalog) -> tuple[api.DataType, ...]:
    known = {name: term.text for name, term in catalog.globals.items()}
    return tuple(
        api.DataType(
            known[name], each.bits, each.lanes, known[each.storage or name], each.cpp_types
        )
        for name, each in catalog.notes.merged.data_types.items()
        if name in known and (each.storage or name) in known
    )


def _support(catalog: Catalog) -> dict[str, str]:
    available = {name: name for name in catalog.header.macros}
    available |= {name: term.cpp for name, term in catalog.globals.items()}
    available |= {name: catalog.snake_case(name) for name in catalog.functions}
    return {
        need: next((available[name] for name in candidates if name in available), "")
        for need, candidates in catalog.notes.merged.support.items()
    }
