#pragma once

#include <cudnnpp/detail/arithmetic.hpp>
#include <cudnnpp/layout/shape.hpp>

// The geometry of a window that slides over the spatial dimensions.
namespace cudnnpp::detail {

/// The number of spatial dimensions that these lists speak of: two if all are empty.
template <class... Lists>
int window_count(const Lists&... lists) noexcept {
  const std::int64_t longest = max(len(lists)...);
  return longest == 0 ? 2 : static_cast<int>(longest);
}

/// From a dilated window's first tap to its last.
inline std::int64_t window_reach(std::int64_t taps, std::int64_t dilation) noexcept {
  return sum(product(taps - 1, dilation), 1);
}

/// The number of places that the filter takes in one image.
inline std::int64_t window_positions(const Shape& input, const Shape& filter,
                                     const List<int>& padding, const List<int>& stride,
                                     const List<int>& dilation) {
  const Dims sizes = input.spatial();
  const Dims taps = filter.spatial();
  std::int64_t positions = 1;
  for (std::size_t axis = 0; axis < padding.size(); ++axis) {
    const std::int64_t size = axis < sizes.size() ? sizes[axis] : 1;
    const std::int64_t reach = window_reach(axis < taps.size() ? taps[axis] : 1, dilation[axis]);
    const std::int64_t slack = sum(size, padding[axis], padding[axis]) - reach;
    positions = product(positions, slack < 0 ? 0 : slack / stride[axis] + 1);
  }
  return positions;
}

}  // namespace cudnnpp::detail
