#include <algorithm>
#include <cudnnpp/algorithms/rnn_limits.hpp>
#include <cudnnpp/math_type.hpp>

#ifdef CUDNNPP_HAS_RNN_FORWARD

namespace cudnnpp::detail {

std::vector<MathType> rnn_math_types(const RnnDescriptor& rnn, const SearchPolicy& policy) {
  const DataType data = rnn.data_type();
  const MathType usual = safe_math_type(data, policy.allow_tf32);
  // Persistent kernels without tensor cores win on small batches, for every type.
  const MathType plain = data == DataType::float32 ? exact_math : MathType::default_math;
  if (usual == plain) return {usual};
  return {usual, plain};
}

std::optional<std::string> rnn_limit(const RnnDescriptor& rnn, RnnWork work,
                                     const RnnDataDescriptor& x_desc, int built_batch_size) {
  if (rnn.algo() == RnnAlgo::standard) return std::nullopt;
  const int longest = x_desc.max_seq_length();
  if (std::ranges::any_of(x_desc.seq_lengths(), [&](int length) { return length != longest; })) {
    return "it needs every sequence to have the full length";
  }
  if (rnn.algo() == RnnAlgo::persist_dynamic && x_desc.batch_size() != built_batch_size) {
    return "it is compiled for a batch of " + std::to_string(built_batch_size);
  }
  // Seen with cuDNN 9.19 on float16 tensor cores, where the backward passes report success.
  if (rnn.algo() == RnnAlgo::persist_static && rnn.clip_mode() != RnnClipMode::none &&
      work != RnnWork::inference) {
    return "it gets the gradients of clipped cells wrong";
  }
  return std::nullopt;
}

}  // namespace cudnnpp::detail

#endif
