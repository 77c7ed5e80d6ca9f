#include <cudnnpp/algorithms/rnn_trial.hpp>

#ifdef CUDNNPP_HAS_RNN_FORWARD

namespace cudnnpp::detail {
namespace {

int directions(const RnnDescriptor& rnn) {
  return rnn.dir_mode() == DirectionMode::bidirectional ? 2 : 1;
}

RnnDataDescriptor output_of(const RnnDescriptor& rnn, const RnnDataDescriptor& x_desc) {
  RnnDataSettings settings = x_desc.settings();
  settings.vector_size = rnn.proj_size() * directions(rnn);
  return RnnDataDescriptor(settings);
}

TensorDescriptor state_of(const RnnDescriptor& rnn, const RnnDataDescriptor& x_desc, int size) {
  return TensorDescriptor(rnn.data_type(),
                          {rnn.num_layers() * directions(rnn), x_desc.batch_size(), size});
}

cudaError_t copy(DeviceView<std::byte> to, DeviceView<std::byte> from, cudaStream_t stream) {
  if (to.empty()) return cudaSuccess;
  return cudaMemcpyAsync(to.data(), from.data(), to.size(), cudaMemcpyDefault, stream);
}

}  // namespace

RnnTrial::RnnTrial(const Inputs& inputs, const RnnDescriptor& rnn, std::size_t reserve_bytes)
    : in_(inputs),
      y_desc_(output_of(rnn, in_.x_desc)),
      h_desc_(state_of(rnn, in_.x_desc, rnn.proj_size())),
      c_desc_(state_of(rnn, in_.x_desc, rnn.hidden_size())),
      lengths_(in_.x_desc.seq_lengths().size()),
      y_(zeros(y_desc_.size_in_bytes())),
      hx_(zeros(h_desc_.size_in_bytes())),
      hy_(hx_.size()),
      cx_(zeros(c_desc_.size_in_bytes())),
      cy_(cx_.size()),
      reserve_(reserve_bytes) {
  lengths_.upload(in_.x_desc.seq_lengths(), in_.stream);
  if (in_.work == RnnWork::training_step) {
    dx_ = Workspace(in_.x_desc.size_in_bytes());
    dhx_ = Workspace(hx_.size());
    dcx_ = Workspace(cx_.size());
    dweights_ = zeros(in_.weight_bytes);
  }
  if (rnn.dropout().native() != nullptr) {
    const auto dropout = DropoutDescriptor::borrow(rnn.dropout().native(), in_.handle);
    dropout_states_ = dropout.states().view();
    saved_states_ = Workspace(dropout_states_.size());
    check_cuda(copy(saved_states_.view(), dropout_states_, in_.stream), "cudaMemcpyAsync");
  }
}

RnnTrial::~RnnTrial() {
  // These fail only once the context is spoiled, and the state is then lost anyway.
  static_cast<void>(copy(dropout_states_, saved_states_.view(), in_.stream));
  static_cast<void>(cudaStreamSynchronize(in_.stream));
}

Workspace RnnTrial::zeros(std::size_t bytes) const {
  Workspace memory(bytes);
  memory.zero(in_.stream);
  return memory;
}

void RnnTrial::run(const RnnDescriptor& rnn, DeviceView<std::byte> workspace) {
  rnn_forward(in_.handle, rnn, forward_mode(in_.work), lengths_.data(), in_.x_desc, in_.x, y_desc_,
              y_.data(), h_desc_, hx_.data(), hy_.data(), c_desc_, cx_.data(), cy_.data(),
              in_.weight_bytes, in_.weights, workspace.size(), workspace.data(), reserve_.size(),
              reserve_.data());
  if (in_.work != RnnWork::training_step) return;
  // The output serves as its own gradient: it has the right size, and is not all zeros.
  rnn_backward_data_v8(in_.handle, rnn, lengths_.data(), y_desc_, y_.data(), y_.data(), in_.x_desc,
                       dx_.data(), h_desc_, hx_.data(), nullptr, dhx_.data(), c_desc_, cx_.data(),
                       nullptr, dcx_.data(), in_.weight_bytes, in_.weights, workspace.size(),
                       workspace.data(), reserve_.size(), reserve_.data());
  rnn_backward_weights_v8(in_.handle, rnn, WgradMode::add, lengths_.data(), in_.x_desc, in_.x,
                          h_desc_, hx_.data(), y_desc_, y_.data(), dweights_.size(),
                          dweights_.data(), workspace.size(), workspace.data(), reserve_.size(),
                          reserve_.data());
}

}  // namespace cudnnpp::detail

#endif
