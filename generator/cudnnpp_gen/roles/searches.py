"""Parameters through which cuDNN returns a list of algorithms."""

from collections.abc import Mapping
from typing import Literal

from ..errors import AnnotationError
from ..expressions import Expression
from .base import Binding, Identifier, Role, Site, output
from .descriptors import CHOSEN_MATH
from .outputs import Output
from .values import Computed

_DOC = "Returns the usable algorithms, best first, and throws if there is none."


class _Results(Role):
    """The wrapper asks for the `most` results that there can be."""

    most: Expression
    capacity: Identifier = "requestedAlgoCount"
    length: Identifier = "returnedAlgoCount"

    def implies(self, c_name: str) -> Mapping[str, Role]:
        return {self.capacity: Computed(value=f"len({c_name})"), self.length: Output(hidden=True)}


class Ranking(_Results):
    """Result structs."""

    role: Literal["ranking"] = "ranking"

    def bind(self, site: Site) -> Binding:
        fields = {field.name: field.type.base for field in site.struct_fields()}
        if "algo" not in fields:
            raise AnnotationError(f"{site.parameter.type.base} has no field 'algo'")
        name, row = site.name, site.parameter.type.base
        data_type = site.term(f"{site.first_data_descriptor}.data_type").cpp
        rows = f"{name}, {site.other(self.length).name}"
        return Binding(
            f"{name}.data()",
            prepare=(f"auto {name} = detail::room_for<{row}>({site.term(self.most).cpp});",),
            output=output(
                site,
                f"Ranking<{site.value_type(fields['algo'])}>",
                f"detail::rank_rows(call.function(), {rows}, {data_type}, {CHOSEN_MATH})",
            ),
            doc=_DOC,
        )


class PerformanceRanking(_Results):
    """Opaque performance objects, which the wrapper creates, reads and destroys.

    They say nothing of precision, so `data_type` and `math_type` do.
    """

    role: Literal["performance_ranking"] = "performance_ranking"
    data_type: Expression
    math_type: Expression

    def bind(self, site: Site) -> Binding:
        name, returned = site.name, site.other(self.length).name
        precision = f"{site.term(self.data_type).cpp}, {site.term(self.math_type).cpp}"
        ranked = f"{name}.rank(call.function(), {returned}, {precision})"
        return Binding(
            f"{name}.data()",
            prepare=(f"detail::PerformanceList {name}({site.term(self.most).cpp});",),
            output=output(site, "Ranking<AlgorithmDescriptor>", ranked),
            doc=_DOC,
        )
