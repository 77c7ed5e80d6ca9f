#pragma once

#include <cmath>

#include "gpu/reference/grid.hpp"

namespace reference {

/// Sums onto `dims`, over each dimension that is 1 there.
inline Grid sum_to(const Index& dims, const Index& over,
                   const std::function<double(const Index&)>& term) {
  Grid sums{dims};
  for_each(over, [&](const Index& at) { sums[at] += term(at); });
  return sums;
}

struct Softmax {
  bool per_channel;
  bool logarithm;

  [[nodiscard]] Index groups(Index dims) const {
    for (std::size_t axis = 1; axis < (per_channel ? 2 : dims.size()); ++axis) dims[axis] = 1;
    return dims;
  }

  Grid operator()(const Grid& x) const {
    const Grid total = sum_to(groups(x.dims), x.dims, [&](auto& at) { return std::exp(x[at]); });
    return tabulate(x.dims, [&](auto& at) {
      return logarithm ? x[at] - std::log(total[at]) : std::exp(x[at]) / total[at];
    });
  }

  [[nodiscard]] Grid backward(const Grid& y, const Grid& dy) const {
    const Grid total =
        sum_to(groups(y.dims), y.dims, [&](auto& at) { return dy[at] * (logarithm ? 1 : y[at]); });
    return tabulate(y.dims, [&](auto& at) {
      return logarithm ? dy[at] - std::exp(y[at]) * total[at] : y[at] * (dy[at] - total[at]);
    });
  }
};

/// x / (k + alpha / window size * the window's sum of (x - mean)^2)^beta, where the mean is that
/// of the window's centre. The window runs across the channels, or over the spatial dimensions.
struct LocalResponse {
  int n;
  double alpha, beta, k;
  bool across_channels;

  struct Gradients {
    Grid x, means;
  };

  [[nodiscard]] Index window(const Grid& x) const {
    Index dims(x.dims.size(), across_channels ? 1 : n);
    dims[0] = 1;
    dims[1] = across_channels ? n : 1;
    return dims;
  }

  void each_neighbour(const Grid& x, const Index& centre,
                      const std::function<void(const Index&)>& visit) const {
    const Index dims = window(x);
    for_each(dims, [&](Index at) {
      for (std::size_t a = 0; a < at.size(); ++a) at[a] += centre[a] - (dims[a] - 1) / 2;
      if (x.contains(at)) visit(at);
    });
  }

  [[nodiscard]] double weight(const Grid& x) const {
    return alpha / static_cast<double>(count_of(window(x)));
  }

  [[nodiscard]] double base(const Grid& x, const Grid& means, const Index& at) const {
    double squares = 0;
    each_neighbour(x, at, [&](auto& near) { squares += std::pow(x[near] - means[at], 2); });
    return k + weight(x) * squares;
  }

  Grid operator()(const Grid& x, const Grid& means) const {
    return tabulate(x.dims, [&](auto& at) { return x[at] * std::pow(base(x, means, at), -beta); });
  }

  [[nodiscard]] Gradients backward(const Grid& x, const Grid& means, const Grid& dy) const {
    Gradients d{{x.dims}, {x.dims}};
    for_each(x.dims, [&](const Index& at) {
      const double b = base(x, means, at);
      d.x[at] += dy[at] * std::pow(b, -beta);
      const double slope = -2 * beta * weight(x) * dy[at] * x[at] * std::pow(b, -beta - 1);
      each_neighbour(x, at, [&](const Index& near) {
        d.x[near] += slope * (x[near] - means[at]);
        d.means[at] -= slope * (x[near] - means[at]);
      });
    });
    return d;
  }
};

struct Moments {
  Grid mean, variance;
  double samples;
};

inline Moments moments(const Grid& x, const Index& dims) {
  const auto samples = static_cast<double>(x.values.size()) / static_cast<double>(count_of(dims));
  const Grid mean = sum_to(dims, x.dims, [&](auto& at) { return x[at] / samples; });
  const auto square = [&](const Index& at) { return std::pow(x[at] - mean[at], 2) / samples; };
  return {mean, sum_to(dims, x.dims, square), samples};
}

inline Grid normalize(const Grid& x, const Moments& by, const Grid& scale, const Grid& bias,
                      double epsilon) {
  return tabulate(x.dims, [&](auto& at) {
    return scale[at] * (x[at] - by.mean[at]) / std::sqrt(by.variance[at] + epsilon) + bias[at];
  });
}

}  // namespace reference
