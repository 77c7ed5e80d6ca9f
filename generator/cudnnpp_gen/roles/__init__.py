"""Roles: each knows its C++ parameter in both overloads, its check and its C argument."""

from typing import Annotated

from pydantic import Field

from .buffers import DeviceArray, KeptBuffer, Space, Tensor
from .descriptors import (
    Descriptor,
    DescriptorList,
    GivenDescriptor,
    KeptDescriptor,
    OutputDescriptor,
)
from .host_arrays import HostArray
from .outputs import Output, OutputArray, OutputShape, OutputText
from .searches import PerformanceRanking, Ranking
from .structs import EnumInStruct, HostStruct
from .values import Algorithm, Callback, Computed, Element, Opaque, Scale, Value

# The roles that an annotation can name.
AnnotatedRole = Annotated[
    Algorithm
    | Callback
    | Computed
    | Descriptor
    | DescriptorList
    | DeviceArray
    | Element
    | EnumInStruct
    | GivenDescriptor
    | HostArray
    | HostStruct
    | KeptBuffer
    | KeptDescriptor
    | Opaque
    | Output
    | OutputArray
    | OutputDescriptor
    | OutputShape
    | OutputText
    | PerformanceRanking
    | Ranking
    | Scale
    | Space
    | Tensor
    | Value,
    Field(discriminator="role"),
]
