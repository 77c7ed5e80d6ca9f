#pragma once

// The references compute in float64 on the host, in N, C, spatial order, and use none of cudnnpp.

#include <functional>
#include <numeric>
#include <vector>

namespace reference {

using Values = std::vector<double>;
using Index = std::vector<int>;

inline std::size_t count_of(const Index& dims) {
  return std::accumulate(dims.begin(), dims.end(), std::size_t{1}, std::multiplies<>());
}

/// Visits every index, the last dimension fastest.
inline void for_each(const Index& dims, const std::function<void(const Index&)>& visit) {
  Index index(dims.size());
  for (std::size_t left = count_of(dims); left > 0; --left) {
    visit(index);
    for (std::size_t axis = dims.size(); axis-- > 0 && ++index[axis] == dims[axis];)
      index[axis] = 0;
  }
}

/// A packed tensor. Indexing broadcasts over dimensions of 1.
struct Grid {
  Index dims;
  Values values = Values(count_of(dims));

  [[nodiscard]] std::size_t offset(const Index& index) const {
    std::size_t offset = 0;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      offset = offset * dims[axis] + (dims[axis] == 1 ? 0 : index[axis]);
    }
    return offset;
  }

  [[nodiscard]] bool contains(const Index& index) const {
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      if (index[axis] < 0 || index[axis] >= dims[axis]) return false;
    }
    return true;
  }

  double& operator[](const Index& index) { return values[offset(index)]; }
  double operator[](const Index& index) const { return values[offset(index)]; }
  /// Zero outside the tensor.
  [[nodiscard]] double padded(const Index& index) const {
    return contains(index) ? (*this)[index] : 0;
  }
  [[nodiscard]] Index spatial() const { return {dims.begin() + 2, dims.end()}; }
};

inline Grid tabulate(const Index& dims, const std::function<double(const Index&)>& value_at) {
  Grid grid{dims};
  for_each(dims, [&](const Index& index) { grid[index] = value_at(index); });
  return grid;
}

inline double dot(const Values& a, const Values& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The gradient of dot(forward(x), dy) with respect to x, by central differences.
inline Grid finite_differences(const std::function<Grid(const Grid&)>& forward, Grid x,
                               const Grid& dy) {
  constexpr double step = 1e-6;
  Grid gradient{x.dims};
  for (std::size_t at = 0; at < x.values.size(); ++at) {
    const double middle = x.values[at];
    x.values[at] = middle + step;
    const double above = dot(forward(x).values, dy.values);
    x.values[at] = middle - step;
    gradient.values[at] = (above - dot(forward(x).values, dy.values)) / (2 * step);
    x.values[at] = middle;
  }
  return gradient;
}

}  // namespace reference
