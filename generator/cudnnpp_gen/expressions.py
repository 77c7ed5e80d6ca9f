"""The small language of annotations: a subset of Python expressions, translated to C++."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import AfterValidator

from .errors import AnnotationError

MAX_LENGTH = 500

# Each is a function of the same name in cudnnpp::detail.
_HELPERS = frozenset(
    """
    len sum product max min present repeated extended
    safe_math_type compute_type_for lanes_of extent_of allocated_bytes borrowed_bytes
    cudnn_dims cudnn_strides cudnn_packed_dims format_of layout_of padded_rank tensor_extent
    tensor_shape filter_shape window_count window_positions
    is_packed packed_alike is_flattenable is_plain_copy
    """.split()  # noqa: SIM905
)
_SHAPE_MEMBERS = frozenset({"layout", "rank", "dims", "strides", "batch", "channels", "spatial"})
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
# Sums and products saturate, so that an overflow fails a size check and never passes one.
_SATURATING = {ast.Add: "sum", ast.Mult: "product"}
_PLAIN_ARITHMETIC = {ast.Sub: "-", ast.Mod: "%"}


@dataclass(frozen=True)
class Term:
    """A translated expression. `text` is its form in docs, and `inputs` are the values it reads."""

    cpp: str
    text: str
    members: Mapping[str, "Term"] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()
    compound: bool = False

    @staticmethod
    def variable(name: str) -> "Term":
        return Term(name, name, inputs=(name,))

    @property
    def operand(self) -> "Term":
        return replace(self, cpp=f"({self.cpp})", text=f"({self.text})") if self.compound else self


@dataclass(frozen=True)
class Scope:
    """Resolves a name, and a call of a cuDNN function with its explicit arguments."""

    lookup: Callable[[str], Term]
    call: Callable[[str, Mapping[str, Term]], Term]


def _parse(source: str) -> ast.expr:
    if len(source) > MAX_LENGTH:
        raise ValueError(f"an expression has at most {MAX_LENGTH} characters")
    try:
        return ast.parse(" ".join(source.split()), mode="eval").body
    except SyntaxError as error:
        raise ValueError(f"{source!r} is not an expression: {error.msg}") from error


def _well_formed(source: str) -> str:
    _parse(source)
    return source


Expression = Annotated[str, AfterValidator(_well_formed)]


def translate(source: str, scope: Scope) -> Term:
    try:
        return _Translator(scope).term(_parse(source))
    except AnnotationError as error:
        raise AnnotationError(f"in {source!r}: {error}") from error


def _join(terms: list[Term], cpp: str, text: str, *, compound: bool = False) -> Term:
    """Fills the two format strings with the terms."""
    return Term(
        cpp.format(*(term.cpp for term in terms)),
        text.format(*(term.text for term in terms)),
        inputs=tuple(dict.fromkeys(name for term in terms for name in term.inputs)),
        compound=compound,
    )


def _slots(terms: list[Term], separator: str = ", ") -> str:
    return separator.join("{}" for _ in terms)


def call_term(cpp_name: str, text_name: str, arguments: list[Term]) -> Term:
    slots = _slots(arguments)
    return _join(arguments, f"{cpp_name}({slots})", f"{text_name}({slots})")


@dataclass(frozen=True)
class _Translator:
    scope: Scope

    def term(self, node: ast.expr) -> Term:
        match node:
            case ast.Name(id=name):
                return self.scope.lookup(name)
            case ast.Constant(value=None):
                return Term("{}", "none")
            case ast.Constant(value=int() | float() as value):
                return Term(repr(value).lower(), repr(value).lower())
            case ast.Attribute(value=owner, attr=name):
                return self._member(self.term(owner), name)
            case ast.Subscript(value=items, slice=index):
                return _join(self._terms(items, index), "detail::at({}, {})", "{}[{}]")
            case ast.List(elts=items):
                terms = self._terms(*items)
                return _join(terms, "{{" + _slots(terms) + "}}", f"[{_slots(terms)}]")
            case ast.Call(func=ast.Name(id=name), args=[], keywords=given) if name not in _HELPERS:
                return self.scope.call(name, {str(k.arg): self.term(k.value) for k in given})
            case ast.Call(func=ast.Name(id=name), args=given, keywords=[]) if name in _HELPERS:
                call = call_term(f"detail::{name}", name, self._terms(*given))
                return replace(call, inputs=(call.cpp,)) if call.inputs else call
        return self._operation(node)

    def _operation(self, node: ast.expr) -> Term:
        match node:
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return _join(self._operands(operand), "!{}", "not {}")
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return _join(self._operands(operand), "-{}", "-{}", compound=True)
            case ast.BinOp(left=left, op=ast.FloorDiv(), right=right):
                return _join(self._operands(left, right), "detail::quotient({}, {})", "{} / {}")
            case ast.BinOp(op=operator) if type(operator) in _SATURATING:
                chain = _chain(node, type(operator))
                sign = " + " if isinstance(operator, ast.Add) else " * "
                call = call_term(f"detail::{_SATURATING[type(operator)]}", "", self._terms(*chain))
                text = sign.join(term.text for term in self._operands(*chain))
                return replace(call, text=f"({text})" if isinstance(operator, ast.Add) else text)
            case ast.BinOp(left=left, op=operator, right=right) if sign := _PLAIN_ARITHMETIC.get(
                type(operator), ""
            ):
                return self._infix([left, right], sign, sign)
            case ast.Compare(left=left, ops=[comparison], comparators=[right]) if (
                sign := _COMPARISONS.get(type(comparison), "")
            ):
                return self._infix([left, right], sign, sign)
            case ast.BoolOp(op=ast.And(), values=values):
                return self._infix(values, "&&", "and")
            case ast.BoolOp(op=ast.Or(), values=values):
                return self._infix(values, "||", "or")
            case ast.IfExp(test=test, body=body, orelse=other):
                terms = self._operands(test, body, other)
                return _join(terms, "{} ? {} : {}", "{1} if {0}, else {2}", compound=True)
        raise AnnotationError(f"{ast.unparse(node)!r} is not part of the annotation language")

    def _infix(self, nodes: list[ast.expr], cpp: str, text: str) -> Term:
        logical = cpp in ("&&", "||")
        terms = [
            self.term(node)
            if logical and isinstance(node, ast.Compare)
            else self.term(node).operand
            for node in nodes
        ]
        return _join(terms, _slots(terms, f" {cpp} "), _slots(terms, f" {text} "), compound=True)

    def _terms(self, *nodes: ast.expr) -> list[Term]:
        return [self.term(node) for node in nodes]

    def _operands(self, *nodes: ast.expr) -> list[Term]:
        return [self.term(node).operand for node in nodes]

    @staticmethod
    def _member(owner: Term, name: str) -> Term:
        if name in owner.members:
            return owner.members[name]
        if owner.text.endswith("shape") and name in _SHAPE_MEMBERS:
            return _join([owner], f"{{}}.{name}()", f"{{}}.{name}")
        known = ", ".join(owner.members) or "none"
        raise AnnotationError(f"{owner.text} has no field {name!r} (its fields: {known})")


def _chain(node: ast.expr, operator: type[ast.operator]) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, operator):
        return [*_chain(node.left, operator), node.right]
    return [node]
