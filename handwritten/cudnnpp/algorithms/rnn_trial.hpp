#pragma once

#include <cudnnpp/algorithms/rnn_search.hpp>

#ifdef CUDNNPP_HAS_RNN_FORWARD

namespace cudnnpp::detail {

constexpr ForwardMode forward_mode(RnnWork work) noexcept {
  return work == RnnWork::inference ? ForwardMode::inference : ForwardMode::training;
}

/// Runs candidates on the caller's input and weights, and writes only to memory of its own.
/// The dropout state, which a run advances, is put back when this goes.
class RnnTrial {
 public:
  struct Inputs {
    const Handle& handle;
    cudaStream_t stream;
    RnnWork work;
    const RnnDataDescriptor& x_desc;
    ConstRawPointer x;
    std::size_t weight_bytes;
    ConstRawPointer weights;
  };

  RnnTrial(const Inputs& inputs, const RnnDescriptor& rnn, std::size_t reserve_bytes);
  RnnTrial(const RnnTrial&) = delete;
  RnnTrial& operator=(const RnnTrial&) = delete;
  ~RnnTrial();

  void run(const RnnDescriptor& rnn, DeviceView<std::byte> workspace);

 private:
  [[nodiscard]] Workspace zeros(std::size_t bytes) const;

  Inputs in_;
  RnnDataDescriptor y_desc_;
  TensorDescriptor h_desc_;
  TensorDescriptor c_desc_;
  DeviceBuffer<std::int32_t> lengths_;
  Workspace y_, hx_, hy_, cx_, cy_, reserve_;
  Workspace dx_, dhx_, dcx_, dweights_;
  DeviceView<std::byte> dropout_states_;
  Workspace saved_states_;
};

}  // namespace cudnnpp::detail

#endif
