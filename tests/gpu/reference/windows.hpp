#pragma once

#include <algorithm>
#include <cmath>

#include "gpu/reference/grid.hpp"

namespace reference {

/// Where a sliding window's taps fall.
struct Window {
  Index taps, padding, stride, dilation;

  [[nodiscard]] Index output_dims(const Index& input, int channels) const {
    Index dims{input[0], channels};
    for (std::size_t a = 0; a < taps.size(); ++a) {
      dims.push_back((input[a + 2] + 2 * padding[a] - (taps[a] - 1) * dilation[a] - 1) / stride[a] +
                     1);
    }
    return dims;
  }

  [[nodiscard]] Index source(Index output, int channel, const Index& tap) const {
    output[1] = channel;
    for (std::size_t a = 0; a < taps.size(); ++a) {
      output[a + 2] = output[a + 2] * stride[a] - padding[a] + tap[a] * dilation[a];
    }
    return output;
  }
};

struct Convolution {
  Window window;
  int groups = 1;

  /// Visits each product of the cross-correlation with its indices into x, w and y.
  void each_term(const Grid& x, const Grid& w,
                 const std::function<void(const Index&, const Index&, const Index&)>& visit) const {
    for_each(window.output_dims(x.dims, w.dims[0]), [&](const Index& out) {
      Index one_filter = w.dims;
      one_filter[0] = 1;
      for_each(one_filter, [&](Index tap) {
        tap[0] = out[1];
        const int channel = out[1] / (w.dims[0] / groups) * w.dims[1] + tap[1];
        const Index in = window.source(out, channel, {tap.begin() + 2, tap.end()});
        if (x.contains(in)) visit(in, tap, out);
      });
    });
  }

  Grid operator()(const Grid& x, const Grid& w) const {
    Grid y{window.output_dims(x.dims, w.dims[0])};
    each_term(x, w, [&](auto& in, auto& tap, auto& out) { y[out] += x[in] * w[tap]; });
    return y;
  }

  [[nodiscard]] Grid backward_data(const Index& dims, const Grid& w, const Grid& dy) const {
    Grid dx{dims};
    each_term(dx, w, [&](auto& in, auto& tap, auto& out) { dx[in] += dy[out] * w[tap]; });
    return dx;
  }

  [[nodiscard]] Grid backward_filter(const Grid& x, const Index& dims, const Grid& dy) const {
    Grid dw{dims};
    each_term(x, dw, [&](auto& in, auto& tap, auto& out) { dw[tap] += dy[out] * x[in]; });
    return dw;
  }
};

struct Pooling {
  enum Mode { largest, mean_with_padding, mean_without_padding };
  Window window;
  Mode mode;

  Grid operator()(const Grid& x) const {
    return tabulate(window.output_dims(x.dims, x.dims[1]), [&](const Index& out) {
      Values seen;
      for_each(window.taps, [&](const Index& tap) {
        const Index in = window.source(out, out[1], tap);
        if (x.contains(in) || mode == mean_with_padding) seen.push_back(x.padded(in));
      });
      if (mode == largest) return std::ranges::max(seen);
      return std::accumulate(seen.begin(), seen.end(), 0.0) / static_cast<double>(seen.size());
    });
  }
};

/// theta is N x 2 x 3, and the grid N x H x W x 2, with x before y and the corners at -1 and 1.
inline Grid affine_grid(const Grid& theta, int height, int width) {
  return tabulate({theta.dims[0], height, width, 2}, [&](const Index& at) {
    const double x = 2.0 * at[2] / (width - 1) - 1;
    const double y = 2.0 * at[1] / (height - 1) - 1;
    const auto row = [&](int column) { return theta[{at[0], at[3], column}]; };
    return row(0) * x + row(1) * y + row(2);
  });
}

inline Grid sample_bilinear(const Grid& image, const Grid& grid) {
  return tabulate({image.dims[0], image.dims[1], grid.dims[1], grid.dims[2]}, [&](const Index& at) {
    const double x = (grid[{at[0], at[2], at[3], 0}] + 1) * (image.dims[3] - 1) / 2;
    const double y = (grid[{at[0], at[2], at[3], 1}] + 1) * (image.dims[2] - 1) / 2;
    double value = 0;
    for_each({2, 2}, [&](const Index& corner) {
      const int row = static_cast<int>(std::floor(y)) + corner[0];
      const int column = static_cast<int>(std::floor(x)) + corner[1];
      value += (1 - std::abs(y - row)) * (1 - std::abs(x - column)) *
               image.padded({at[0], at[1], row, column});
    });
    return value;
  });
}

}  // namespace reference
