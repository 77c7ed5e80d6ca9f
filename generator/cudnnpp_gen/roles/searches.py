"""Parameters through which cuDNN returns a list of algorithms."""

from collections.abc import Mapping
from typing import Literal

from ..errors import AnnotationError
from ..expressions import Expression
from .base import Binding, Identifier, Role, Site, output
from .descriptors import CHOSEN_MATH
from .outputs import Output
from .values import Computed


class Ranking(Role):
    """Result structs, of which the wrapper asks for the `most` there can be."""

    role: Literal["ranking"] = "ranking"
    most: Expression
    capacity: Identifier = "requestedAlgoCount"
    length: Identifier = "returnedAlgoCount"

    def implies(self, c_name: str) -> Mapping[str, Role]:
        return {self.capacity: Computed(value=f"len({c_name})"), self.length: Output(hidden=True)}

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
            doc="Returns the usable algorithms, best first, and throws if there is none.",
        )
