#pragma once

#include <cudnnpp/algorithms/plan_choice.hpp>
#include <iosfwd>

#ifdef CUDNNPP_HAS_GRAPH_API

// Plans in files. docs/graphs.md describes the format.
namespace cudnnpp::graph {

/// Writes cuDNN's own form of the plan, with what binding needs. Throws if the stream fails.
void save_plan(const Plan& plan, std::ostream& out);

/// Reads one plan. Throws if it is damaged, was made for another GPU or cuDNN, or is against the
/// policy. Its tensors are bound by name.
[[nodiscard]] Plan load_plan(const Target& target, std::istream& in,
                             const SearchPolicy& policy = {});

}  // namespace cudnnpp::graph

#endif
