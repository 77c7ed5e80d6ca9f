#pragma once

#include <cudnnpp/cudnnpp.hpp>

#include "gpu/reference/grid.hpp"
#include "support/errors.hpp"
#include "support/gpu.hpp"
#include "support/overloads.hpp"

namespace cudnnpp::test {

using reference::Grid;
using reference::Index;

/// Data on the GPU in some layout, which goes in and comes out in the references' order.
class Tensor {
 public:
  Tensor(DataType type, Layout layout, const Grid& grid)
      : desc(type, Shape(layout, laid_out(layout, grid.dims))),
        initial{grid.dims, decode(type, encode(type, grid.values))},
        data(type, in_memory_order(layout, initial)) {}

  [[nodiscard]] Grid now() const {
    const Grid memory{laid_out(desc.layout(), initial.dims), data.values()};
    return reference::tabulate(initial.dims,
                               [&](auto& at) { return memory[laid_out(desc.layout(), at)]; });
  }

  [[nodiscard]] FilterDescriptor as_filter() const {
    return FilterDescriptor(desc.data_type(), desc.shape());
  }

  TensorDescriptor desc;
  Grid initial;
  Array data;

 private:
  static Index laid_out(Layout layout, Index index) {
    if (layout == Layout::channels_last) std::rotate(&index[1], &index[1] + 1, &index.back() + 1);
    return index;
  }

  static Values in_memory_order(Layout layout, const Grid& grid) {
    Grid memory{laid_out(layout, grid.dims)};
    reference::for_each(grid.dims, [&](auto& at) { memory[laid_out(layout, at)] = grid[at]; });
    return memory.values;
  }
};

using Variant = std::tuple<DataType, Layout, Overload>;

/// Runs once for each data type, layout and overload.
class OperationTest : public GpuTestWith<Variant> {
 protected:
  static constexpr double alpha = 0.75;
  static constexpr double beta = -0.5;
  /// What central differences resolve.
  static constexpr double finite_difference_error = 1e-7;

  static DataType type() { return std::get<DataType>(GetParam()); }
  static Layout layout() { return std::get<Layout>(GetParam()); }
  static Overload overload() { return std::get<Overload>(GetParam()); }
  static DataType compute_type() {
    return type() == DataType::float64 ? type() : DataType::float32;
  }

  static Tensor tensor(const Grid& grid) { return {type(), layout(), grid}; }

  static Tensor random(const Index& dims, double low = -1, double high = 1, DataType as = type()) {
    return {as, layout(), {dims, random_values(as, reference::count_of(dims), low, high)}};
  }

  static testing::AssertionResult holds(const Tensor& output, const Grid& expected,
                                        double at_least = 0) {
    return close_to(output.now().values, expected.values, std::max(tolerance(type()), at_least));
  }

  /// The output is `alpha` times the result plus `beta` times what it held.
  static testing::AssertionResult blends(const Tensor& output, const Grid& result,
                                         double at_least = 0) {
    const Values expected = blend(alpha, result.values, beta, output.initial.values);
    return holds(output, {result.dims, expected}, at_least);
  }
};

inline std::string variant_name(const testing::TestParamInfo<Variant>& info) {
  const auto [type, layout, overload] = info.param;
  return to_string(type) + "_" + to_string(layout) + "_" + to_string(overload);
}

inline const std::vector float_types{DataType::float32, DataType::float16, DataType::float64};
inline const std::vector both_layouts{Layout::channels_first, Layout::channels_last};
inline const std::vector first_layout{Layout::channels_first};

}  // namespace cudnnpp::test

#define INSTANTIATE_OPERATION_TESTS(Suite, types, layouts)                                        \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                               \
                           testing::Combine(testing::ValuesIn(types), testing::ValuesIn(layouts), \
                                            testing::Values(Overload::checked, Overload::raw)),   \
                           variant_name)
