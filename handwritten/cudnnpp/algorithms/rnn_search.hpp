#pragma once

#include <cudnnpp/rnn.hpp>

#ifdef CUDNNPP_HAS_RNN_FORWARD

namespace cudnnpp {

/// What an RNN search times.
enum class RnnWork {
  inference,
  training_forward,
  /// The forward pass and both backward passes.
  training_step,
};

/// What runs one batch. Its forward and backward passes must all use this descriptor.
struct ReadyRnn {
  /// Lives as long as the ranking that it came from.
  const RnnDescriptor& descriptor;
  std::size_t workspace_bytes;
  /// None for inference.
  std::size_t reserve_bytes;
};

class RnnRanking;

/// Times every algorithm and math type on the handle's stream, whichever `rnn_desc` has.
///
/// It only reads `x` and `weight_space`, and puts the dropout state back. The policy alone decides
/// on TF32. The result's descriptors take the same weights as `rnn_desc`, and share its dropout.
[[nodiscard]] RnnRanking search_rnn(const Handle& handle, const RnnDescriptor& rnn_desc,
                                    RnnWork work, const RnnDataDescriptor& x_desc, ConstBufferRef x,
                                    ConstBufferRef weight_space, const SearchPolicy& policy = {});

/// The same with raw device pointers, which are not checked.
[[nodiscard]] RnnRanking search_rnn(const Handle& handle, const RnnDescriptor& rnn_desc,
                                    RnnWork work, const RnnDataDescriptor& x_desc,
                                    ConstRawPointer x, std::size_t weight_space_size,
                                    ConstRawPointer weight_space, const SearchPolicy& policy = {});

/// The result of `search_rnn`: a ranking that owns a descriptor for each candidate.
class RnnRanking : public Ranking<RnnAlgo> {
 public:
  /// The best candidate that takes this batch within the policy's workspace cap. The batch may have
  /// other lengths and another size than the one searched with. Times and compiles nothing.
  [[nodiscard]] ReadyRnn ready(const Handle& handle, const RnnDataDescriptor& x_desc) const&;
  ReadyRnn ready(const Handle& handle, const RnnDataDescriptor& x_desc) const&& = delete;

  /// The descriptor of the candidate in that place, for batches like the one searched with.
  [[nodiscard]] const RnnDescriptor& descriptor(std::size_t place) const& {
    return descriptors_.at(place);
  }
  const RnnDescriptor& descriptor(std::size_t place) const&& = delete;

 private:
  friend RnnRanking search_rnn(const Handle&, const RnnDescriptor&, RnnWork,
                               const RnnDataDescriptor&, ConstRawPointer, std::size_t,
                               ConstRawPointer, const SearchPolicy&);

  RnnRanking(Ranking<RnnAlgo> ranking, std::vector<RnnDescriptor> descriptors, RnnWork work,
             int batch_size, const SearchPolicy& policy);

  /// In the ranking's order, and then a standard one, which takes any batch.
  std::vector<RnnDescriptor> descriptors_;
  RnnWork work_;
  int searched_batch_size_;
  SearchPolicy policy_;
};

}  // namespace cudnnpp

#endif
