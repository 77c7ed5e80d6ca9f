#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "gpu/reference/grid.hpp"

namespace reference {

/// A matrix or bias inside a flat list of weights. No rows means that the layer has none.
struct Block {
  std::size_t start = 0;
  std::size_t rows = 0, columns = 0, row_stride = 0, column_stride = 1;

  [[nodiscard]] Values times(const Values& weights, const Values& vector) const {
    Values result(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = 0; column < columns; ++column) {
        result[row] +=
            weights.at(start + row * row_stride + column * column_stride) * vector.at(column);
      }
    }
    return result;
  }
};

/// The last dimension of a rank-3 tensor.
inline Values row_of(const Grid& grid, int first, int second) {
  const auto start = grid.values.begin() + static_cast<long>(grid.offset({first, second, 0}));
  return {start, start + grid.dims[2]};
}

inline void put_row(Grid& grid, int first, int second, const Values& row, int from = 0) {
  for (const double value : row) grid[{first, second, from++}] = value;
}

struct Recurrent {
  enum Cell { relu, tanh, lstm, gru };
  Cell cell;
  int layers, directions;
  Index lengths;
  double clip = std::numeric_limits<double>::infinity();
  /// By (layer * directions + direction, gate). Input gates come first, then recurrent ones.
  std::map<std::pair<int, int>, Block> matrices{}, biases{};

  /// x and y are (steps, batch, size), and h and c are (layers * directions, batch, size).
  struct State {
    Grid sequence, h, c;
  };

  void step(const Values& weights, int layer, const Values& x, Values& h, Values& c) const {
    const auto gate = [&](int id, const Values& input) {
      Values sum = matrices.at({layer, id}).times(weights, input);
      const Block& bias = biases.at({layer, id});
      for (std::size_t n = 0; n < bias.rows; ++n) sum[n] += weights.at(bias.start + n);
      return sum;
    };
    const auto sigmoid = [](double value) { return 1 / (1 + std::exp(-value)); };
    const int gates = cell == lstm ? 4 : cell == gru ? 3 : 1;
    std::vector<Values> in, back;
    for (int id = 0; id < gates; ++id) {
      in.push_back(gate(id, x));
      back.push_back(gate(gates + id, h));
    }
    Values next(in[0].size());
    for (std::size_t n = 0; n < next.size(); ++n) {
      const auto both = [&](int id) { return in[id][n] + back[id][n]; };
      if (cell == lstm) {
        const auto clipped = [&] { return std::clamp(c[n], -clip, clip); };
        c[n] = sigmoid(both(1)) * clipped() + sigmoid(both(0)) * std::tanh(both(2));
        next[n] = sigmoid(both(3)) * std::tanh(clipped());
      } else if (cell == gru) {
        const double fresh = std::tanh(in[2][n] + sigmoid(both(0)) * back[2][n]);
        next[n] = (1 - sigmoid(both(1))) * fresh + sigmoid(both(1)) * h[n];
      } else {
        next[n] = cell == relu ? std::max(both(0), 0.0) : std::tanh(both(0));
      }
    }
    h = next.size() == h.size() ? next : matrices.at({layer, 8}).times(weights, next);
  }

  State operator()(const Values& weights, State state) const {
    const int size = state.h.dims[2];
    for (int layer = 0; layer < layers; ++layer) {
      Grid y{{state.sequence.dims[0], state.sequence.dims[1], size * directions}};
      for_each({directions, y.dims[1]}, [&](const Index& at) {
        const int slot = layer * directions + at[0], item = at[1];
        Values h = row_of(state.h, slot, item), c = row_of(state.c, slot, item);
        for (int n = 0; n < lengths[item]; ++n) {
          const int time = at[0] == 0 ? n : lengths[item] - 1 - n;
          step(weights, slot, row_of(state.sequence, time, item), h, c);
          put_row(y, time, item, h, at[0] * size);
        }
        put_row(state.h, slot, item, h);
        put_row(state.c, slot, item, c);
      });
      state.sequence = y;
    }
    return state;
  }
};

/// Tensors are (batch, steps, size). A query sees the keys from `low` up to `high` of its step.
struct Attention {
  double scale;
  Index low, high;
  struct Head {
    Block q, k, v, o;
  };
  std::vector<Head> heads{};

  Grid operator()(const Values& weights, const Grid& q, const Grid& k, const Grid& v) const {
    Grid out{{q.dims[0], q.dims[1], static_cast<int>(heads[0].o.rows)}};
    for_each({q.dims[0], q.dims[1]}, [&](const Index& at) {
      for (const Head& head : heads) {
        const Values query = head.q.times(weights, row_of(q, at[0], at[1]));
        Values mixed(head.v.rows);
        double total = 0;
        for (int key = low[at[1]]; key < high[at[1]]; ++key) {
          const double share =
              std::exp(scale * dot(query, head.k.times(weights, row_of(k, at[0], key))));
          const Values value = head.v.times(weights, row_of(v, at[0], key));
          for (std::size_t n = 0; n < mixed.size(); ++n) mixed[n] += share * value[n];
          total += share;
        }
        int n = 0;
        for (const double value : head.o.times(weights, mixed))
          out[{at[0], at[1], n++}] += value / total;
      }
    });
    return out;
  }
};

/// Sums over every path, which is possible for a few steps. Activations are (steps, batch,
/// alphabet).
inline Grid ctc_costs(const Grid& activations, const std::vector<Index>& labels,
                      const Index& lengths) {
  return tabulate({activations.dims[1]}, [&](const Index& at) {
    const int item = at[0];
    double likelihood = 0;
    for_each(Index(lengths[item], activations.dims[2]), [&](const Index& path) {
      Index spelt = path;
      spelt.erase(std::unique(spelt.begin(), spelt.end()), spelt.end());
      std::erase(spelt, 0);
      if (spelt != labels[item]) return;
      double probability = 1;
      for (int time = 0; time < lengths[item]; ++time) {
        double total = 0;
        for (const double each : row_of(activations, time, item)) total += std::exp(each);
        probability *= std::exp(activations[{time, item, path[time]}]) / total;
      }
      likelihood += probability;
    });
    return -std::log(likelihood);
  });
}

}  // namespace reference
