#pragma once

#include <cudnnpp/algorithms/ranking.hpp>
#include <cudnnpp/ownership.hpp>

#ifdef CUDNNPP_HAS_GET_ALGORITHM_PERFORMANCE
namespace cudnnpp {

class AlgorithmDescriptor;

/// The name of its algorithm.
std::string to_string(const AlgorithmDescriptor& descriptor);

namespace detail {

/// The opaque objects into which the RNN Find calls of cuDNN 7 and 8 put their results.
class PerformanceList {
 public:
  explicit PerformanceList(int count);

  [[nodiscard]] cudnnAlgorithmPerformance_t* data() noexcept { return natives_.data(); }
  [[nodiscard]] std::size_t size() const noexcept { return natives_.size(); }

  /// The first `returned` results. Each has a descriptor of its own, which outlives this list.
  [[nodiscard]] Ranking<AlgorithmDescriptor> rank(const char* function, int returned, DataType data,
                                                  MathType math) const;

 private:
  std::vector<Owner<cudnnAlgorithmPerformance_t>> owners_;
  std::vector<cudnnAlgorithmPerformance_t> natives_;
};

}  // namespace detail
}  // namespace cudnnpp
#endif
