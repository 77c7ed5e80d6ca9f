#pragma once

#include <cmath>
#include <cudnnpp/algorithms/rnn_search.hpp>

#include "support/array.hpp"

#ifdef CUDNNPP_HAS_RNN_FORWARD

namespace cudnnpp::test {

inline Array random_weights(const Handle& handle, const RnnDescriptor& rnn) {
  const double bound = 1 / std::sqrt(rnn.hidden_size());
  const std::size_t count = get_rnn_weight_space_size(handle, rnn) / element_size(rnn.data_type());
  return Array::random(rnn.data_type(), count, -bound, bound);
}

/// The descriptor with the sizes that cuDNN gives for it.
inline ReadyRnn with_sizes(const Handle& handle, const RnnDescriptor& rnn, RnnWork work,
                           const RnnDataDescriptor& x_desc) {
  const auto mode = work == RnnWork::inference ? ForwardMode::inference : ForwardMode::training;
  const auto sizes = get_rnn_temp_space_sizes(handle, rnn, mode, x_desc);
  return {rnn, sizes.workspace_size, sizes.reserve_space_size};
}

/// A batch of random sequences, with every buffer that an RNN needs to work on it.
class RnnBatch {
 public:
  RnnBatch(const RnnDescriptor& rnn, Array& weights, RnnWork work, const List<int>& lengths,
           RnnDataLayout layout = RnnDataLayout::seq_major_unpacked)
      : type_(rnn.data_type()),
        directions_(rnn.dir_mode() == DirectionMode::bidirectional ? 2 : 1),
        work_(work),
        weights_(weights),
        x_desc_({.data_type = type_,
                 .layout = layout,
                 .vector_size = rnn.input_size(),
                 .seq_lengths = lengths}),
        y_desc_({.data_type = type_,
                 .layout = layout,
                 .vector_size = rnn.proj_size() * directions_,
                 .seq_lengths = lengths}),
        h_desc_(type_, {rnn.num_layers() * directions_, lengths.size(), rnn.proj_size()}),
        c_desc_(type_, {rnn.num_layers() * directions_, lengths.size(), rnn.hidden_size()}),
        lengths_(lengths) {}

  [[nodiscard]] const RnnDataDescriptor& x_desc() const { return x_desc_; }
  [[nodiscard]] Array& x() { return x_; }

  void make_room(const ReadyRnn& ready) {
    if (workspace_.size() < ready.workspace_bytes) workspace_ = Workspace(ready.workspace_bytes);
    if (reserve_.size() < ready.reserve_bytes) reserve_ = Workspace(ready.reserve_bytes);
  }

  void run(const Handle& handle, const RnnDescriptor& rnn) {
    const auto mode = work_ == RnnWork::inference ? ForwardMode::inference : ForwardMode::training;
    rnn_forward(handle, rnn, mode, lengths_, x_desc_, x_.ref(), y_desc_, typed(y_), h_desc_,
                hx_.ref(), typed(hy_), c_desc_, cx_.ref(), typed(cy_), weights_.ref(), workspace_,
                reserve_);
    if (work_ != RnnWork::training_step) return;
    rnn_backward_data_v8(handle, rnn, lengths_, y_desc_, typed(y_), dy_.ref(), x_desc_, typed(dx_),
                         h_desc_, hx_.ref(), std::nullopt, typed(dhx_), c_desc_, cx_.ref(),
                         std::nullopt, typed(dcx_), weights_.ref(), workspace_, reserve_);
    rnn_backward_weights_v8(handle, rnn, WgradMode::add, lengths_, x_desc_, x_.ref(), h_desc_,
                            hx_.ref(), y_desc_, typed(y_), dweights_, workspace_, reserve_);
  }

  /// y and hy of one run with exactly the stated sizes, and for a whole step dx, dhx and the
  /// weights' gradient.
  std::vector<Values> results(const Handle& handle, const ReadyRnn& ready) {
    workspace_ = Workspace(ready.workspace_bytes);
    reserve_ = Workspace(ready.reserve_bytes);
    for (Workspace* output : outputs()) output->zero();
    run(handle, ready.descriptor);
    std::vector<Values> values;
    for (const Workspace* output : outputs()) values.push_back(decode(type_, output->to_host()));
    return values;
  }

 private:
  [[nodiscard]] BufferRef typed(Workspace& memory) const { return BufferRef(memory).as(type_); }

  std::vector<Workspace*> outputs() {
    if (work_ != RnnWork::training_step) return {&y_, &hy_};
    return {&y_, &hy_, &dx_, &dhx_, &dweights_};
  }

  DataType type_;
  int directions_;
  RnnWork work_;
  Array& weights_;
  RnnDataDescriptor x_desc_, y_desc_;
  TensorDescriptor h_desc_, c_desc_;
  DeviceBuffer<int> lengths_;
  Array x_ = Array::random(type_, x_desc_.size_in_elements());
  Array dy_ =
      Array::random(type_, work_ == RnnWork::training_step ? y_desc_.size_in_elements() : 0);
  Array hx_ = Array::random(type_, h_desc_.size_in_elements());
  Array cx_ = Array::random(type_, c_desc_.size_in_elements());
  Workspace y_ = Workspace(y_desc_.size_in_bytes()), dx_ = Workspace(x_desc_.size_in_bytes());
  Workspace hy_ = Workspace(h_desc_.size_in_bytes()), dhx_ = Workspace(h_desc_.size_in_bytes());
  Workspace cy_ = Workspace(c_desc_.size_in_bytes()), dcx_ = Workspace(c_desc_.size_in_bytes());
  Workspace dweights_ = Workspace(weights_.memory().size());
  Workspace workspace_, reserve_;
};

}  // namespace cudnnpp::test

#endif
