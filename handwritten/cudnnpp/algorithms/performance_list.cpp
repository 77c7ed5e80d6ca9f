#include <cudnnpp/algorithms/performance_list.hpp>

#ifdef CUDNNPP_HAS_GET_ALGORITHM_PERFORMANCE
#include <algorithm>
#include <cudnnpp/algorithm_objects.hpp>
#include <cudnnpp/math_type.hpp>

namespace cudnnpp {

std::string to_string(const AlgorithmDescriptor& descriptor) {
  return to_string(descriptor.algorithm());
}

namespace detail {

PerformanceList::PerformanceList(int count) {
  for (int made = 0; made < count; ++made) {
    natives_.push_back(owners_.emplace_back(create_algorithm_performance()).get());
  }
}

Ranking<AlgorithmDescriptor> PerformanceList::rank(const char* function, int returned,
                                                   DataType data, MathType math) const {
  std::vector<Candidate<AlgorithmDescriptor>> usable;
  std::vector<Refusal> refused;
  const auto count = std::min(static_cast<std::size_t>(std::max(returned, 0)), size());
  for (const auto native : std::span(natives_).first(count)) {
    const auto row = get_algorithm_performance(AlgorithmPerformance::borrow(native));
    const auto algorithm = AlgorithmDescriptor::borrow(row.algo_desc);
    if (row.status != Status::success) {
      refused.push_back(
          {to_string(algorithm), math, row.status, "cuDNN says " + to_string(row.status)});
      continue;
    }
    // These results say nothing of determinism, so none is promised.
    const CandidateFacts facts{.math_type = math,
                               .workspace_bytes = row.memory,
                               .rounds_float32 = loses_precision(data, math, exact_math),
                               .microseconds = 1000.0 * row.time};
    usable.push_back({facts, copy_algorithm_descriptor(algorithm)});
  }
  return {function, std::move(usable), std::move(refused)};
}

}  // namespace detail
}  // namespace cudnnpp
#endif
