"""The mechanical translation of C names to C++ names."""

import re

_WORD = re.compile(
    r"""
      \d+d(?![a-z])                        # 4d
    | (?:[A-Z]+(?![a-z]) | [A-Z]?[a-z]+)   # RNN, Set
      (?:\d+(?!d(?![a-z]))[a-z]*)?         # alpha1, Im2col
    | \d+
    """,
    re.VERBOSE,
)

_RESERVED = frozenset(
    """
    alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class compl
    concept const consteval constexpr constinit continue decltype default delete do double else
    enum errno explicit export extern false float for friend goto if inline int linux long mutable
    namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
    requires return short signed sizeof static struct switch template this throw true try typedef
    typeid typename union unix unsigned using virtual void volatile while xor xor_eq
    """.split()  # noqa: SIM905
)


def words(c_name: str) -> tuple[str, ...]:
    """`cudnnSetTensor4dDescriptor` is set, tensor, 4d, descriptor."""
    stem = c_name.removeprefix("cudnn").removesuffix("_t")
    return tuple(word.lower() for word in _WORD.findall(stem))


def escape(name: str) -> str:
    return f"{name}_" if name in _RESERVED else name


def snake_case(c_name: str) -> str:
    return escape("_".join(words(c_name)))


def pascal_case(c_name: str) -> str:
    return "".join(word.capitalize() for word in words(c_name))


def constant_name(macro: str) -> str:
    name = macro.removeprefix("CUDNN_").lower()
    return f"value_{name}" if name[:1].isdigit() else escape(name)


def feature_macro(name: str) -> str:
    return f"CUDNNPP_HAS_{name.upper().rstrip('_')}"
