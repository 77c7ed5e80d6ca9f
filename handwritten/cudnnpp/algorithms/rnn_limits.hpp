#pragma once

#include <cudnnpp/algorithms/rnn_search.hpp>

#ifdef CUDNNPP_HAS_RNN_FORWARD

// What an RNN search may try. These need no GPU.
namespace cudnnpp::detail {

/// The math types worth timing. The first is the one to fall back on.
std::vector<MathType> rnn_math_types(const RnnDescriptor& rnn, const SearchPolicy& policy);

/// Why the descriptor's algorithm cannot do this work, for the limits that cuDNN's size query does
/// not report. `built_batch_size` is what persist_dynamic is compiled for.
std::optional<std::string> rnn_limit(const RnnDescriptor& rnn, RnnWork work,
                                     const RnnDataDescriptor& x_desc, int built_batch_size);

}  // namespace cudnnpp::detail

#endif
