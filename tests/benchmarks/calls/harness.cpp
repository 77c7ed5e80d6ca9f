#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <random>

namespace {
thread_local std::size_t allocations = 0;
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  void* memory = std::malloc(std::max<std::size_t>(size, 1));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace cudnnpp::bench {
namespace {

constexpr Size small{2, 8, 6};
constexpr Size large{16, 96, 44};

/// The host's time for one call. The GPU then catches up, so that no launch waits for the queue.
double nanoseconds(const Loop& calls, int count) {
  calls(1);  // The first call after a wait meets cold caches.
  const auto start = std::chrono::steady_clock::now();
  calls(count);
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  detail::synchronize(nullptr);
  return time.count() / count;
}

double allocations_of(const Loop& calls) {
  const std::size_t before = allocations;
  calls(1);
  return static_cast<double>(allocations - before);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

Pool& pool() {
  static Pool shared = [] {
    std::minstd_rand random(1);
    std::vector<float> values(static_cast<std::size_t>(large.shape().element_count()));
    for (float& value : values) value = std::uniform_real_distribution(0.1F, 1.0F)(random);
    const auto filled = [&] { return DeviceBuffer<float>(values); };
    const std::size_t scratch = std::size_t{1} << 29U;
    return Pool{Handle(), filled(), filled(),           filled(),          filled(),
                filled(), filled(), Workspace(scratch), Workspace(scratch)};
  }();
  return shared;
}

void compare_loops(benchmark::State& state, const Loop& c, const Loop& raw, const Loop& checked) {
  // The C call enters twice: its ratio to itself shows the noise.
  const std::array<const Loop*, 4> forms{&c, &raw, &checked, &c};
  for (const Loop* form : forms) nanoseconds(*form, 1);
  const int count = static_cast<int>(std::clamp(30'000 / nanoseconds(c, 4), 2.0, 1000.0));

  std::array<std::size_t, forms.size()> order{0, 1, 2, 3};
  std::minstd_rand random(2);
  std::map<std::string, std::vector<double>> samples;
  for ([[maybe_unused]] auto round : state) {
    std::array<double, forms.size()> time{};
    std::ranges::shuffle(order, random);
    for (const std::size_t form : order) time[form] = nanoseconds(*forms[form], count);
    samples["c_ns"].push_back(time[0]);
    samples["raw_ratio"].push_back(time[1] / time[0]);
    samples["checked_ratio"].push_back(time[2] / time[0]);
    samples["noise_ratio"].push_back(time[3] / time[0]);
    samples["raw_extra_ns"].push_back(time[1] - time[0]);
    samples["checked_extra_ns"].push_back(time[2] - time[0]);
  }
  for (const auto& [name, values] : samples) state.counters[name] = median(values);
  state.counters["allocations"] = allocations_of(checked) - allocations_of(c);
}

bool add(const char* name, Family family) {
  for (const auto& [label, size] : {std::pair{"/small", small}, {"/large", large}}) {
    const auto run = [family, size = size](benchmark::State& state) {
      try {
        family(state, pool(), size);
      } catch (const std::exception& error) {
        state.SkipWithError(error.what());
      }
    };
    benchmark::RegisterBenchmark((std::string(name) + label).c_str(), run)->UseRealTime();
  }
  return true;
}

}  // namespace cudnnpp::bench
