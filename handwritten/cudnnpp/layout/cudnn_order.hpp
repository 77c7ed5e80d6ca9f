#pragma once

// The one place that translates between memory order and cuDNN's N, C, spatial order.

#include <cudnnpp/data_types.hpp>
#include <cudnnpp/layout/shape.hpp>

namespace cudnnpp {

/// A shape as cuDNN states it. A vectorised one counts channels in scalars and strides in vectors.
struct CudnnOrder {
  Dims dims;
  Dims strides;
};

/// Dimensions of 1 are appended up to `min_rank`.
CudnnOrder to_cudnn_order(const Shape& shape, int min_rank = 1);

/// The packed shape in `layout` that has these N, C, spatial dimensions.
Shape from_cudnn_order(Layout layout, const Dims& dims, std::int64_t lanes = 1);

/// The same with strides.
Shape from_cudnn_order(Layout layout, const CudnnOrder& stated, std::int64_t lanes = 1);

namespace detail {

/// Most of cuDNN refuses fewer dimensions than this.
inline constexpr int usual_rank = 4;
/// No release before 9 takes a descriptor with fewer.
inline constexpr int lowest_rank = 3;

// What the classic descriptors are written and read with. They count in 32 bits.

List<int> cudnn_dims(const Shape& shape, int min_rank);
List<int> cudnn_strides(const Shape& shape, int min_rank);
/// For a setter that takes a format in place of strides.
List<int> cudnn_packed_dims(const Shape& shape, int min_rank);
TensorFormat format_of(const Shape& shape) noexcept;
Layout layout_of(TensorFormat format) noexcept;
int padded_rank(const Shape& shape) noexcept;
/// The same elements with the spatial dimensions merged down to two, if the strides allow that.
Shape flattened(const Shape& shape);
inline bool is_flattenable(const Shape& shape) {
  return shape.rank() <= usual_rank || shape.is_packed() || flattened(shape).rank() == usual_rank;
}
inline bool is_packed(const Shape& shape) noexcept { return shape.is_packed(); }
/// Whether both are packed, with their elements in the same order.
bool packed_alike(const Shape& a, const Shape& b);
/// Whether cuDNN transforms between these packed shapes with its plain kernel. Observed on a GPU.
bool is_plain_copy(const Shape& from, const Shape& to);
Extent tensor_extent(DataType type, const Shape& shape);

/// Dimensions of 1 at the end are dropped down to `rank`, unless that is 0.
Shape tensor_shape(DataType type, const Dims& dims, const Dims& strides, Layout layout, int rank);
Shape filter_shape(DataType type, const Dims& dims, Layout layout, int rank);
/// A packed shape with the layout and rank of `like`.
Shape shape_like(const Shape& like, const Dims& dims);

}  // namespace detail
}  // namespace cudnnpp
