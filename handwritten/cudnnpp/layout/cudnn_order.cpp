#include <algorithm>
#include <cudnnpp/detail/arithmetic.hpp>
#include <cudnnpp/layout/cudnn_order.hpp>
#include <limits>

namespace cudnnpp {
namespace {

constexpr std::int64_t int_limit = std::numeric_limits<int>::max();

Dims in_memory_order(Layout layout, const Dims& values) {
  const int rank = static_cast<int>(values.size());
  Dims reordered = values;
  for (int axis = 0; axis < rank; ++axis) {
    reordered[detail::memory_axis(layout, rank, axis)] = values[static_cast<std::size_t>(axis)];
  }
  return reordered;
}

Dims first_of(const Dims& values, std::size_t count) {
  return std::span(values.data(), std::min(count, values.size()));
}

Dims without_padding(const Dims& dims, int rank) {
  std::size_t kept = dims.size();
  while (rank > 0 && kept > static_cast<std::size_t>(rank) && dims[kept - 1] == 1) --kept;
  return first_of(dims, kept);
}

void require_within_int(const Shape& shape, const char* what, std::int64_t value) {
  if (value <= int_limit) return;
  detail::raise({.argument = "shape",
                 .problem = to_string(shape) + " is past cuDNN's 32-bit limit",
                 .needed = what + (" of at most " + std::to_string(int_limit)),
                 .given = std::to_string(value)});
}

CudnnOrder for_classic_descriptor(const Shape& shape, int min_rank) {
  // An odd stride on a dimension of 1 means nothing, yet sends cuDNN down paths that drop beta.
  const bool is_packed = shape.rank() > 0 && shape.is_packed();
  const CudnnOrder stated =
      to_cudnn_order(is_packed ? Shape(shape.layout(), shape.dims()) : shape, min_rank);
  for (const std::int64_t dim : stated.dims) require_within_int(shape, "a dimension", dim);
  // cuDNN 7 accepts a larger tensor, and then reports a size that has wrapped around.
  require_within_int(shape, "an element count", std::max(shape.span(), shape.element_count()));
  for (const std::int64_t stride : stated.strides) require_within_int(shape, "a stride", stride);
  return stated;
}

}  // namespace

CudnnOrder to_cudnn_order(const Shape& shape, int min_rank) {
  if (shape.rank() == 0) detail::raise({.argument = "shape", .problem = "is not set"});
  CudnnOrder stated;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const std::size_t index = detail::memory_axis(shape.layout(), shape.rank(), axis);
    stated.dims.push_back(axis == 1 ? shape.channels() : shape.dims()[index]);
    stated.strides.push_back(shape.strides()[index] / shape.lanes());
  }
  // Repeating the last stride keeps a packed tensor packed, with its channels first or last.
  for (int axis = shape.rank(); axis < min_rank; ++axis) {
    stated.dims.push_back(1);
    stated.strides.push_back(stated.strides[stated.strides.size() - 1]);
  }
  return stated;
}

Shape from_cudnn_order(Layout layout, const Dims& dims, std::int64_t lanes) {
  Dims ordered = in_memory_order(layout, dims);
  if (layout != Layout::vectorized) return {layout, ordered};
  if (dims.size() < 2 || lanes < 1 || dims[1] % lanes != 0) {
    detail::raise({.argument = "dims",
                   .problem = "has channels that do not fill whole vectors",
                   .needed = "a multiple of " + std::to_string(lanes),
                   .given = to_string(dims)});
  }
  ordered[1] /= lanes;
  ordered.push_back(lanes);
  return {layout, ordered};
}

Shape from_cudnn_order(Layout layout, const CudnnOrder& stated, std::int64_t lanes) {
  const Shape packed = from_cudnn_order(layout, stated.dims, lanes);
  if (layout != Layout::vectorized) {
    return packed.with_strides(in_memory_order(layout, stated.strides));
  }
  if (to_cudnn_order(packed).strides != stated.strides) {
    detail::raise({.argument = "layout",
                   .problem = "is vectorized, which the strides are not",
                   .needed = to_string(to_cudnn_order(packed).strides),
                   .given = to_string(stated.strides)});
  }
  return packed;
}

namespace detail {

List<int> cudnn_dims(const Shape& shape, int min_rank) {
  return for_classic_descriptor(shape, min_rank).dims;
}

List<int> cudnn_strides(const Shape& shape, int min_rank) {
  return for_classic_descriptor(shape, min_rank).strides;
}

List<int> cudnn_packed_dims(const Shape& shape, int min_rank) {
  if (!shape.is_packed()) {
    raise({.argument = "shape",
           .problem =
               to_string(shape) + " must be packed: filters and vector types take no strides"});
  }
  return cudnn_dims(shape, min_rank);
}

TensorFormat format_of(const Shape& shape) noexcept {
  if (shape.layout() == Layout::vectorized) return TensorFormat::nchw_vect_c;
  return shape.layout() == Layout::channels_last ? TensorFormat::nhwc : TensorFormat::nchw;
}

Layout layout_of(TensorFormat format) noexcept {
  if (format == TensorFormat::nchw_vect_c) return Layout::vectorized;
  return format == TensorFormat::nhwc ? Layout::channels_last : Layout::channels_first;
}

int padded_rank(const Shape& shape) noexcept { return std::max(shape.rank(), usual_rank); }

Shape flattened(const Shape& shape) {
  if (shape.rank() <= usual_rank || shape.layout() == Layout::vectorized) return shape;
  const auto [dims, strides] = to_cudnn_order(shape);
  const std::size_t last = dims.size() - 1;
  std::int64_t rows = 1;
  std::int64_t row_stride = dims[last] * strides[last];
  for (std::size_t axis = last - 1; axis >= 2; --axis) {
    if (dims[axis] == 1) continue;
    if (rows == 1) row_stride = strides[axis];
    if (strides[axis] != rows * row_stride) return shape;
    rows *= dims[axis];
  }
  return from_cudnn_order(shape.layout(), {{dims[0], dims[1], rows, dims[last]},
                                           {strides[0], strides[1], row_stride, strides[last]}});
}

bool packed_alike(const Shape& a, const Shape& b) {
  if (!a.is_packed() || !b.is_packed()) return false;
  // With one channel or one pixel, channels first and last are the same order.
  return a.layout() == b.layout() || a.channels() == 1 || product(a.spatial()) == 1;
}

bool is_plain_copy(const Shape& from, const Shape& to) {
  if (from.rank() > usual_rank) return true;
  const bool shows_layout = product(from.spatial()) > 1 &&
                            (from.layout() == Layout::channels_first || from.channels() > 1);
  return from.layout() == to.layout() && shows_layout;
}

Extent tensor_extent(DataType type, const Shape& shape) {
  // In any other layout, cuDNN takes each element of a vector type to be a whole vector.
  const bool vectorized = shape.layout() == Layout::vectorized;
  if (vectorized && (shape.lanes() != lanes_of(type) || shape.lanes() == 1)) {
    raise({.argument = "data_type",
           .problem = "does not fit the vectorized shape",
           .needed = "a vector type of " + std::to_string(shape.lanes()) + " lanes",
           .given = to_string(type)});
  }
  return extent_of(type, shape.span() / shape.lanes());
}

Shape tensor_shape(DataType type, const Dims& dims, const Dims& strides, Layout layout, int rank) {
  if (dims.empty()) raise({.problem = "the C descriptor has not been set"});
  const Dims kept = without_padding(dims, rank);
  const CudnnOrder stated{kept, first_of(strides, kept.size())};
  const Shape shape = from_cudnn_order(layout, stated, lanes_of(type));
  // The stride of a dimension of 1 says nothing, so it does not make a shape strided.
  return shape.is_packed() ? Shape(layout, shape.dims()) : shape;
}

Shape filter_shape(DataType type, const Dims& dims, Layout layout, int rank) {
  if (dims.empty()) raise({.problem = "the C descriptor has not been set"});
  return from_cudnn_order(layout, without_padding(dims, rank), lanes_of(type));
}

Shape shape_like(const Shape& like, const Dims& dims) {
  return from_cudnn_order(like.layout(), without_padding(dims, like.rank()), like.lanes());
}

}  // namespace detail
}  // namespace cudnnpp
