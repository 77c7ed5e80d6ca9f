#include "support/table/table.hpp"

namespace cudnnpp::test {
namespace {

/// 2 x 3 x 7 x 6 (252 values) through 4 x 3 x 3 x 2 (72) gives 2 x 4 x 5 x 5 (200).
struct Problem {
  Trial& t;
  DataType type = DataType::float32;
  ConvolutionDescriptor conv{};
  TensorDescriptor& x = t.tensor(nchw(2, 3, 7, 6), type);
  FilterDescriptor& w = t.filter(nchw(4, 3, 3, 2), type);
  TensorDescriptor& y = t.tensor(nchw(2, 4, 5, 5), type);

  Array& input(const char* name) const { return t.data(name, 252, type); }
  Array& weights(const char* name) const { return t.data(name, 72, type); }
  Array& output(const char* name) const { return t.data(name, 200, type); }
  Array& any_workspace() const { return t.scratch("workspace", 1 << 20).of_any_size(); }
};

void forward(Trial& t) {
  const Problem p{t};
  const auto algo = ConvolutionFwdAlgo::gemm;
  auto& workspace = t.scratch(
      "workspace", get_convolution_forward_workspace_size(t.handle, p.x, p.w, p.conv, p.y, algo));
  t.run(OVERLOADS(convolution_forward), t.handle, 2.0, p.x, p.input("x"), p.w, p.weights("w"),
        p.conv, algo, workspace, size_of(workspace), 3.0, p.y, p.output("y"));
}

void fused_forward(Trial& t) {
  const Problem p{t};
  const auto algo = ConvolutionFwdAlgo::gemm;
  auto& workspace = t.scratch(
      "workspace", get_convolution_forward_workspace_size(t.handle, p.x, p.w, p.conv, p.y, algo));
  t.run(OVERLOADS(convolution_bias_activation_forward), t.handle, 2.0, p.x, p.input("x"), p.w,
        p.weights("w"), p.conv, algo, workspace, size_of(workspace), 3.0, t.tensor(p.y.shape()),
        p.output("z"), t.tensor(nchw(1, 4, 1, 1)), t.data("bias", 4),
        ActivationDescriptor(ActivationMode::relu), p.y, p.output("y"));
}

void backward_data(Trial& t) {
  const Problem p{t};
  const auto algo = ConvolutionBwdDataAlgo::fft;
  auto& workspace = t.scratch("workspace", get_convolution_backward_data_workspace_size(
                                               t.handle, p.w, p.y, p.conv, p.x, algo));
  t.run(OVERLOADS(convolution_backward_data), t.handle, 2.0, p.w, p.weights("w"), p.y,
        p.output("dy"), p.conv, algo, workspace, size_of(workspace), 3.0, p.x, p.input("dx"));
}

void backward_filter(Trial& t) {
  const Problem p{t};
  const auto algo = ConvolutionBwdFilterAlgo::fft;
  auto& workspace = t.scratch("workspace", get_convolution_backward_filter_workspace_size(
                                               t.handle, p.x, p.y, p.conv, p.w, algo));
  t.run(OVERLOADS(convolution_backward_filter), t.handle, 2.0, p.x, p.input("x"), p.y,
        p.output("dy"), p.conv, algo, workspace, size_of(workspace), 3.0, p.w, p.weights("dw"));
}

void backward_bias(Trial& t) {
  const Problem p{t};
  t.run(OVERLOADS(convolution_backward_bias), t.handle, 2.0, p.y, p.output("dy"), 3.0,
        t.tensor(nchw(1, 4, 1, 1)), t.data("db", 4));
}

void find_forward(Trial& t) {
  const Problem p{t, DataType::float16};
  auto& workspace = p.any_workspace();
  t.run(OVERLOADS(find_convolution_forward_algorithm_ex), t.handle, p.x, p.input("x"), p.w,
        p.weights("w"), p.conv, p.y, p.output("y"),
        in_c(get_convolution_forward_algorithm_max_count(t.handle)), in_c(somewhere),
        in_c(somewhere), workspace, size_of(workspace));
}

void find_backward_data(Trial& t) {
  const Problem p{t, DataType::float16};
  auto& workspace = p.any_workspace();
  t.run(OVERLOADS(find_convolution_backward_data_algorithm_ex), t.handle, p.w, p.weights("w"), p.y,
        p.output("dy"), p.conv, p.x, p.input("dx"),
        in_c(get_convolution_backward_data_algorithm_max_count(t.handle)), in_c(somewhere),
        in_c(somewhere), workspace, size_of(workspace));
}

void find_backward_filter(Trial& t) {
  const Problem p{t, DataType::float16};
  auto& workspace = p.any_workspace();
  t.run(OVERLOADS(find_convolution_backward_filter_algorithm_ex), t.handle, p.x, p.input("x"), p.y,
        p.output("dy"), p.conv, p.w, p.weights("dw"),
        in_c(get_convolution_backward_filter_algorithm_max_count(t.handle)), in_c(somewhere),
        in_c(somewhere), workspace, size_of(workspace));
}

void columns(Trial& t) {
  const Problem p{t};
  // Padded to 9 x 6, a dilated 5 x 2 window takes 3 x 5 places: 3 * 3 * 2 rows of 2 * 3 * 5.
  const ConvolutionDescriptor conv({.padding = {1, 0}, .stride = {2, 1}, .dilation = {2, 1}});
  t.run(OVERLOADS(im2col), t.handle, p.x, p.input("x"), p.w, conv, t.data("col_buffer", 540));
}

void reorder(Trial& t) {
  auto& filter = t.filter(nchw_vect_c(64, 32, 1, 3, 32), DataType::int8x32);
  t.run(OVERLOADS(reorder_filter_and_bias), t.handle, filter, ReorderType::default_reorder,
        t.data("filter_data", 6144, DataType::int8),
        t.data("reordered_filter_data", 6144, DataType::int8), true, t.data("bias_data", 64),
        t.data("reordered_bias_data", 64));
  // Told not to reorder, cuDNN copies 32 bytes of bias for each channel.
  t.run(OVERLOADS(reorder_filter_and_bias), t.handle, filter, ReorderType::no_reorder,
        t.data("filter_data", 6144, DataType::int8),
        t.data("reordered_filter_data", 6144, DataType::int8), true, t.data("bias_data", 512),
        t.data("reordered_bias_data", 512));
}

}  // namespace

Rows convolution_rows() {
  return {{"cudnnConvolutionForward", forward},
          {"cudnnConvolutionBiasActivationForward", fused_forward},
          {"cudnnConvolutionBackwardData", backward_data},
          {"cudnnConvolutionBackwardFilter", backward_filter},
          {"cudnnConvolutionBackwardBias", backward_bias},
          {"cudnnFindConvolutionForwardAlgorithmEx", find_forward},
          {"cudnnFindConvolutionBackwardDataAlgorithmEx", find_backward_data},
          {"cudnnFindConvolutionBackwardFilterAlgorithmEx", find_backward_filter},
          {"cudnnIm2Col", columns},
          {"cudnnReorderFilterAndBias", reorder}};
}

}  // namespace cudnnpp::test
