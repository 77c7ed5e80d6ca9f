#pragma once

#include <benchmark/benchmark.h>

#include <cudnnpp/cudnnpp.hpp>
#include <functional>

namespace cudnnpp::bench {

inline constexpr float one = 1;
inline constexpr float zero = 0;

/// A handle, and buffers of random values that are large enough for any case.
struct Pool {
  Handle handle;
  DeviceBuffer<float> a, b, c, d, e, f;
  Workspace workspace, reserve;
};

Pool& pool();

/// One input size of a benchmark.
struct Size {
  int batch;
  int channels;
  int side;

  [[nodiscard]] Shape shape() const { return nchw(batch, channels, side, side); }
  [[nodiscard]] TensorDescriptor tensor() const {
    return TensorDescriptor(DataType::float32, shape());
  }
};

/// Makes a call that many times.
using Loop = std::function<void(int)>;

template <class Call>
Loop loop(const Call& call) {
  return [&call](int count) {
    for (int n = 0; n < count; ++n) call();
  };
}

void compare_loops(benchmark::State& state, const Loop& c, const Loop& raw, const Loop& checked);

/// Reports the host time of the three forms of a call, taken in turns.
template <class C, class Raw, class Checked>
void compare(benchmark::State& state, const C& c, const Raw& raw, const Checked& checked) {
  const auto c_with_status = [&] {
    if (c() != CUDNN_STATUS_SUCCESS) throw std::runtime_error("the C call failed");
  };
  compare_loops(state, loop(c_with_status), loop(raw), loop(checked));
}

/// For overloads that differ only in their buffers, each of which `wrapper` passes through its
/// argument.
template <class C, class Wrapper>
void compare(benchmark::State& state, const C& c, const Wrapper& wrapper) {
  compare(
      state, c, [&] { wrapper([](auto& buffer) { return buffer.data(); }); },
      [&] { wrapper([](auto& buffer) -> auto& { return buffer; }); });
}

using Family = void (*)(benchmark::State&, Pool&, Size);

/// Registers a benchmark for each size.
bool add(const char* name, Family family);

}  // namespace cudnnpp::bench

/// Defines a benchmark, whose body sees `state`, `p` and `size`.
#define CALL_BENCHMARK(name)                                                 \
  static void time_##name(benchmark::State& state, Pool& p, Size size);      \
  [[maybe_unused]] static const bool added_##name = add(#name, time_##name); \
  static void time_##name(benchmark::State& state, Pool& p, Size size)
