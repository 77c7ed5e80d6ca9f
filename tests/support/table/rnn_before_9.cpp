#include "support/table/table.hpp"

namespace cudnnpp::test {

#ifdef CUDNNPP_HAS_RNN_FORWARD_INFERENCE
namespace {

/// An LSTM from 6 to 4 over three steps, in which the batch shrinks from 3 to 1: 6 vectors in all.
struct Lstm {
  static std::vector<TensorDescriptor> steps(int size) {
    std::vector<TensorDescriptor> all;
    for (const int batch : {3, 2, 1}) all.emplace_back(DataType::float32, ncw(batch, size, 1));
    return all;
  }

  static RnnDataDescriptor sequences(int size) {
    return RnnDataDescriptor(
        {.layout = RnnDataLayout::seq_major_packed, .vector_size = size, .seq_lengths = {3, 2, 1}});
  }

  TensorDescriptor& state() const { return t.tensor({1, 3, 4}); }
  Array& states(const char* name) const { return t.data(name, 12); }

  Trial& t;
  RnnDescriptor rnn = small_lstm(t.handle);
  std::vector<TensorDescriptor> x = steps(6), dx = steps(6), y = steps(4), dy = steps(4);
  FilterDescriptor& w = t.filter({192, 1, 1});
  Buffer& workspace = t.scratch("workspace", get_rnn_workspace_size(t.handle, rnn, x));
  Buffer& reserve = t.scratch("reserve_space", get_rnn_training_reserve_size(t.handle, rnn, x));
};

const OnlyC reserved = in_c(nullptr);

// The argument lists that the plain, Ex and Find forms share.
#define FORWARD(x_desc, y_desc)                                                        \
  x_desc, t.data("x", 36), n.state(), n.states("hx"), n.state(), n.states("cx"), n.w,  \
      t.data("w", 192), y_desc, t.data("y", 24), n.state(), n.states("hy"), n.state(), \
      n.states("cy")
#define BACKWARD_DATA(dx_desc)                                                              \
  n.state(), n.states("dhy"), n.state(), n.states("dcy"), n.w, t.data("w", 192), n.state(), \
      n.states("hx"), n.state(), n.states("cx"), dx_desc, t.data("dx", 36), n.state(),      \
      n.states("dhx"), n.state(), n.states("dcx")
#define BACKWARD_WEIGHTS(x_desc, y_desc) \
  x_desc, t.data("x", 36), n.state(), n.states("hx"), y_desc, t.data("y", 24)
#define FIND(pass)                                                                    \
  0.5F, in_c(get_rnn_##pass##_algorithm_max_count(t.handle, n.rnn)), in_c(somewhere), \
      in_c(somewhere)
#define WORKSPACE n.workspace, size_of(n.workspace)
#define RESERVE n.reserve, size_of(n.reserve)
#define EIGHT_RESERVED \
  reserved, reserved, reserved, reserved, reserved, reserved, reserved, reserved
#define ROW(c_name, function, ...)                           \
  Row {                                                      \
#c_name, [](Trial& t) {                                    \
      Lstm n{t};                                               \
      t.run(OVERLOADS(function), t.handle, n.rnn, __VA_ARGS__); \
    } \
  }

}  // namespace

RnnDescriptor small_lstm([[maybe_unused]] const Handle& handle) {
#ifdef CUDNNPP_HAS_SET_RNN_DESCRIPTOR_V8
  return RnnDescriptor({.input_size = 6, .hidden_size = 4});
#else
  return RnnDescriptor(handle, {.hidden_size = 4});
#endif
}

Rows rnn_before_9_rows() {
  return {
      ROW(cudnnRNNForwardInference, rnn_forward_inference, in_c(3), FORWARD(n.x, n.y), WORKSPACE),
      ROW(cudnnRNNForwardTraining, rnn_forward_training, in_c(3), FORWARD(n.x, n.y), WORKSPACE,
          RESERVE),
      ROW(cudnnRNNBackwardData, rnn_backward_data, in_c(3), n.y, t.data("y", 24), n.dy,
          t.data("dy", 24), BACKWARD_DATA(n.dx), WORKSPACE, RESERVE),
      ROW(cudnnRNNBackwardWeights, rnn_backward_weights, in_c(3), BACKWARD_WEIGHTS(n.x, n.y),
          WORKSPACE, n.w, t.data("dw", 192), RESERVE),
      ROW(cudnnRNNForwardInferenceEx, rnn_forward_inference_ex,
          FORWARD(n.sequences(6), n.sequences(4)), EIGHT_RESERVED, WORKSPACE),
      ROW(cudnnRNNForwardTrainingEx, rnn_forward_training_ex,
          FORWARD(n.sequences(6), n.sequences(4)), EIGHT_RESERVED, WORKSPACE, RESERVE),
      ROW(cudnnRNNBackwardDataEx, rnn_backward_data_ex, n.sequences(4), t.data("y", 24),
          n.sequences(4), t.data("dy", 24), reserved, reserved, BACKWARD_DATA(n.sequences(6)),
          reserved, reserved, WORKSPACE, RESERVE),
      ROW(cudnnRNNBackwardWeightsEx, rnn_backward_weights_ex,
          BACKWARD_WEIGHTS(n.sequences(6), n.sequences(4)), WORKSPACE, n.w, t.data("dw", 192),
          RESERVE),
      ROW(cudnnFindRNNForwardInferenceAlgorithmEx, find_rnn_forward_inference_algorithm_ex, in_c(3),
          FORWARD(n.x, n.y), FIND(forward_inference), WORKSPACE),
      ROW(cudnnFindRNNForwardTrainingAlgorithmEx, find_rnn_forward_training_algorithm_ex, in_c(3),
          FORWARD(n.x, n.y), FIND(forward_training), WORKSPACE, RESERVE),
      ROW(cudnnFindRNNBackwardDataAlgorithmEx, find_rnn_backward_data_algorithm_ex, in_c(3), n.y,
          t.data("y", 24), n.dy, t.data("dy", 24), BACKWARD_DATA(n.dx), FIND(backward_data),
          WORKSPACE, RESERVE),
      ROW(cudnnFindRNNBackwardWeightsAlgorithmEx, find_rnn_backward_weights_algorithm_ex, in_c(3),
          BACKWARD_WEIGHTS(n.x, n.y), FIND(backward_weights), WORKSPACE, n.w, t.data("dw", 192),
          RESERVE),
      ROW(cudnnGetRNNLinLayerMatrixParams, get_rnn_lin_layer_matrix_params, 0, n.x[0], n.w,
          t.data("w", 192), 5, in_c(somewhere), in_c(somewhere)),
      ROW(cudnnGetRNNLinLayerBiasParams, get_rnn_lin_layer_bias_params, 0, n.x[0], n.w,
          t.data("w", 192), 5, in_c(somewhere), in_c(somewhere))};
}
#else
Rows rnn_before_9_rows() { return {}; }
#endif

}  // namespace cudnnpp::test
