#pragma once

// Timers that share nothing with the library's own, since they judge what it chose.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cudnnpp/error.hpp>
#include <functional>

namespace cudnnpp::bench {

using Run = std::function<void()>;

/// The host clock's microseconds for one of `count` runs in a row, until the GPU is idle.
inline double wall_time(const Run& run, int count = 1) {
  const auto start = std::chrono::steady_clock::now();
  for (int n = 0; n < count; ++n) run();
  detail::check_cuda(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / count;
}

/// Each one's median of five samples of about 5 ms, taken in turns. None drops out.
inline std::vector<double> wall_times(const std::vector<Run>& runs) {
  std::vector<int> counts;
  for (const Run& run : runs) counts.push_back(1 + static_cast<int>(5000 / wall_time(run)));
  std::vector<std::array<double, 5>> samples(runs.size());
  for (std::size_t round = 0; round < 5; ++round) {
    for (std::size_t n = 0; n < runs.size(); ++n) samples[n][round] = wall_time(runs[n], counts[n]);
  }
  std::vector<double> medians;
  for (auto& each : samples) {
    std::ranges::sort(each);
    medians.push_back(each[2]);
  }
  return medians;
}

/// The microseconds of a run in a CUDA graph of twenty.
inline double replay_time(cudaStream_t stream, const Run& run) {
  constexpr int count = 20;
  run();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  detail::check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capture");
  for (int n = 0; n < count; ++n) run();
  detail::check_cuda(cudaStreamEndCapture(stream, &graph), "capture");
  detail::check_cuda(cudaGraphInstantiateWithFlags(&runnable, graph, 0), "instantiate");
  const Run replay = [&] { detail::check_cuda(cudaGraphLaunch(runnable, stream), "launch"); };
  wall_time(replay);
  const double time = wall_time(replay, 5) / count;
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
  return time;
}

/// Registers a measurement that runs once, and reports through counters.
inline void add_once(const std::string& name,
                     const std::function<void(benchmark::State&)>& measure) {
  const auto run = [measure](benchmark::State& state) {
    try {
      for ([[maybe_unused]] auto once : state) measure(state);
    } catch (const std::exception& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->Unit(benchmark::kMillisecond);
}

}  // namespace cudnnpp::bench
