#pragma once

#include <cudnnpp/layout/cudnn_order.hpp>

// A shape as the graph API states it: in cuDNN's order, at its own rank, and in 64 bits.
namespace cudnnpp::detail {

/// Unlike a classic descriptor, a graph tensor counts vectorised channels in vectors.
inline Dims graph_dims(const Shape& shape) {
  Dims dims = to_cudnn_order(shape).dims;
  if (shape.layout() == Layout::vectorized) dims[1] /= shape.lanes();
  return dims;
}

inline Dims graph_strides(const Shape& shape) { return to_cudnn_order(shape).strides; }

/// Nothing unless the shape is vectorised.
inline std::optional<std::int64_t> graph_lanes(const Shape& shape) {
  if (shape.layout() != Layout::vectorized) return std::nullopt;
  return shape.lanes();
}

inline std::optional<std::int64_t> graph_lane_axis(const Shape& shape) {
  if (shape.layout() != Layout::vectorized) return std::nullopt;
  return 1;
}

/// Throws for a vector type: in a graph, the shape alone says that a tensor is vectorised.
inline Extent graph_extent(DataType type, const Shape& shape) {
  if (lanes_of(type) != 1) {
    raise({.argument = "data_type",
           .problem = "is a vector type, where a graph tensor takes its lanes from its shape",
           .needed = to_string(info_of(type).element_type),
           .given = to_string(type)});
  }
  return extent_of(type, shape.span());
}

}  // namespace cudnnpp::detail
