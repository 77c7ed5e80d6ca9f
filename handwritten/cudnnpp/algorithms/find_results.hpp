#pragma once

#include <algorithm>
#include <cudnnpp/algorithms/ranking.hpp>
#include <cudnnpp/math_type.hpp>
#include <span>

namespace cudnnpp::detail {

/// Converts the first `returned` rows of a Find or heuristics call on `data`.
///
/// cuDNN lists what failed among what worked, and may try math types that `allowed` does not cover.
template <class Row>
auto rank_rows(const char* function, const std::vector<Row>& rows, int returned, DataType data,
               MathType allowed) {
  using Algorithm = decltype(from_c(Row{}.algo));
  const auto count = std::min(static_cast<std::size_t>(std::max(returned, 0)), rows.size());
  std::vector<Candidate<Algorithm>> usable;
  std::vector<Refusal> refused;
  for (const Row& row : std::span(rows).first(count)) {
    const Algorithm algorithm = from_c(row.algo);
    const MathType math = from_c(row.mathType);
    const Status status = from_c(row.status);
    if (status != Status::success) {
      refused.push_back({to_string(algorithm), math, status, "cuDNN says " + to_string(status)});
    } else if (loses_precision(data, math, allowed)) {
      refused.push_back({to_string(algorithm), math, Status::not_supported,
                         "it may use TF32, which the descriptor does not allow"});
    } else {
      CandidateFacts facts{.math_type = math,
                           .workspace_bytes = row.memory,
                           .deterministic = from_c(row.determinism) == Determinism::deterministic,
                           .rounds_float32 = loses_precision(data, math, exact_math)};
      if (row.time >= 0) facts.microseconds = 1000.0 * row.time;
      usable.push_back({facts, algorithm});
    }
  }
  return Ranking<Algorithm>(function, std::move(usable), std::move(refused));
}

}  // namespace cudnnpp::detail
