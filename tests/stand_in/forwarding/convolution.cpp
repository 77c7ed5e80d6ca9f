#include "stand_in/forwarding/forwarding.hpp"

namespace cudnnpp::test {
namespace {

using stand_in::fake_count;

constexpr auto correlation = ConvolutionMode::cross_correlation;
const ConvolutionSettings settings{.padding = {2, 3}, .stride = {4, 5}, .dilation = {6, 7}};

FORWARDS_LIFECYCLE(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor,
                   (ConvolutionDescriptor()))

FORWARDS(cudnnSetConvolutionNdDescriptor) {
  ConvolutionDescriptor d;
  ARRIVE((d.native(), 2, Ints{2, 3}, Ints{4, 5}, Ints{6, 7}, CUDNN_CROSS_CORRELATION,
          CUDNN_DATA_FLOAT),
         d.set(settings));
}

FORWARDS(cudnnGetConvolutionNdDescriptor) {
  const ConvolutionDescriptor d(settings);
  EXPECT_THAT(ARRIVE((d.native(), 6, out, out, out, out, out, out), d.get_nd()),
              FieldsAre(Ints{2, 3}, Ints{4, 5}, Ints{6, 7}, correlation, DataType::float32));
}

FORWARDS(cudnnSetConvolution2dDescriptor) {
  ConvolutionDescriptor d;
  ARRIVE((d.native(), 2, 3, 4, 5, 6, 7, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT),
         d.set_2d(2, 3, 4, 5, 6, 7, correlation, DataType::float32));
  EXPECT_EQ(d.dilation(), settings.dilation);
}

FORWARDS(cudnnGetConvolution2dDescriptor) {
  const ConvolutionDescriptor d(settings);
  EXPECT_THAT(ARRIVE((d.native(), out, out, out, out, out, out, out, out), d.get_2d()),
              FieldsAre(2, 3, 4, 5, 6, 7, correlation, DataType::float32));
}

FORWARDS(cudnnSetConvolutionMathType) {
  ConvolutionDescriptor d;
  ARRIVE((d.native(), CUDNN_TENSOR_OP_MATH), d.set_math_type(MathType::tensor_op_math));
}

FORWARDS(cudnnGetConvolutionMathType) {
  const ConvolutionDescriptor d({.math_type = MathType::tensor_op_math});
  EXPECT_EQ(ARRIVE((d.native(), out), d.get_math_type()), MathType::tensor_op_math);
}

FORWARDS(cudnnSetConvolutionGroupCount) {
  ConvolutionDescriptor d;
  ARRIVE((d.native(), 5), d.set_group_count(5));
}

FORWARDS(cudnnGetConvolutionGroupCount) {
  const ConvolutionDescriptor d({.group_count = 5});
  EXPECT_EQ(ARRIVE((d.native(), out), d.get_group_count()), 5);
}

FORWARDS(cudnnSetConvolutionReorderType) {
  ConvolutionDescriptor d;
  ARRIVE((d.native(), CUDNN_NO_REORDER), d.set_reorder_type(ReorderType::no_reorder));
}

FORWARDS(cudnnGetConvolutionReorderType) {
  const ConvolutionDescriptor d({.reorder_type = ReorderType::no_reorder});
  EXPECT_EQ(ARRIVE((d.native(), out), d.get_reorder_type()), ReorderType::no_reorder);
}

struct Problem {
  ConvolutionDescriptor conv;
  TensorDescriptor x{DataType::float16, nhwc(2, 7, 9, 3)}, y{DataType::float16, nhwc(2, 5, 8, 4)};
  FilterDescriptor w{DataType::float16, nhwc(4, 3, 2, 3)};
};

FORWARDS(cudnnGetConvolutionNdForwardOutputDim) {
  const Problem p;
  EXPECT_EQ(
      ARRIVE((p.conv, p.x, p.w, 4, out), get_convolution_nd_forward_output_dim(p.conv, p.x, p.w)),
      nhwc(2, 5, 8, 4));
}

FORWARDS(cudnnGetConvolution2dForwardOutputDim) {
  const Problem p;
  EXPECT_EQ(ARRIVE((p.conv, p.x, p.w, out, out, out, out),
                   get_convolution_2d_forward_output_dim(p.conv, p.x, p.w)),
            nhwc(2, 5, 8, 4));
}

// The three passes differ only in their names, and in the order of their descriptors.
#define FORWARDS_PASS(Pass, pass, algorithm, c_algorithm, ...)                                   \
  FORWARDS(cudnnGetConvolution##Pass##AlgorithmMaxCount) {                                       \
    EXPECT_EQ(ARRIVE((f.handle, out), get_convolution_##pass##_algorithm_max_count(f.handle)),   \
              fake_count);                                                                       \
  }                                                                                              \
  FORWARDS(cudnnGetConvolution##Pass##Algorithm_v7) {                                            \
    const Problem p;                                                                             \
    EXPECT_EQ(ARRIVE((f.handle, __VA_ARGS__, fake_count, out, out),                              \
                     get_convolution_##pass##_algorithm_v7(f.handle, __VA_ARGS__))               \
                  .size(),                                                                       \
              3U);                                                                               \
  }                                                                                              \
  FORWARDS(cudnnFindConvolution##Pass##Algorithm) {                                              \
    const Problem p;                                                                             \
    EXPECT_EQ(ARRIVE((f.handle, __VA_ARGS__, fake_count, out, out),                              \
                     find_convolution_##pass##_algorithm(f.handle, __VA_ARGS__))                 \
                  .size(),                                                                       \
              3U);                                                                               \
  }                                                                                              \
  FORWARDS(cudnnGetConvolution##Pass##WorkspaceSize) {                                           \
    const Problem p;                                                                             \
    EXPECT_EQ(ARRIVE((f.handle, __VA_ARGS__, c_algorithm, out),                                  \
                     get_convolution_##pass##_workspace_size(f.handle, __VA_ARGS__, algorithm)), \
              fake_size(6));                                                                     \
  }

FORWARDS_PASS(Forward, forward, ConvolutionFwdAlgo::fft, CUDNN_CONVOLUTION_FWD_ALGO_FFT, p.x, p.w,
              p.conv, p.y)
FORWARDS_PASS(BackwardData, backward_data, ConvolutionBwdDataAlgo::algo_1,
              CUDNN_CONVOLUTION_BWD_DATA_ALGO_1, p.w, p.y, p.conv, p.x)
FORWARDS_PASS(BackwardFilter, backward_filter, ConvolutionBwdFilterAlgo::algo_3,
              CUDNN_CONVOLUTION_BWD_FILTER_ALGO_3, p.x, p.y, p.conv, p.w)

FORWARDS(cudnnGetFoldedConvBackwardDataDescriptors) {
  const Problem p;
  // Each output is marked with its own position.
  f.play = [](const stand_in::Call& call) {
    const auto at = [&](int position) { return call.arguments[position]; };
    cudnnSetFilter4dDescriptor(at(6).as<cudnnFilterStruct>(), CUDNN_DATA_HALF, CUDNN_TENSOR_NHWC, 6,
                               1, 1, 1);
    cudnnSetConvolution2dDescriptor(at(8).as<cudnnConvolutionStruct>(), 8, 0, 1, 1, 1, 1,
                                    CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT);
    for (const int n : {7, 9}) {
      cudnnSetTensor4dDescriptor(at(n).as<cudnnTensorStruct>(), CUDNN_TENSOR_NHWC, CUDNN_DATA_HALF,
                                 n, 2, 3, 4);
    }
    for (const int n : {10, 11, 12, 13}) {
      cudnnSetTensorTransformDescriptor(at(n).as<cudnnTensorTransformStruct>(), 4,
                                        CUDNN_TENSOR_NHWC, Ints{0, 0, n, 0}.data(), nullptr,
                                        nullptr, CUDNN_TRANSFORM_FOLD);
    }
  };
  const auto r = ARRIVE(
      (f.handle, p.w, p.y, p.conv, p.x, CUDNN_TENSOR_NHWC, out, out, out, out, out, out, out, out),
      get_folded_conv_backward_data_descriptors(f.handle, p.w, p.y, p.conv, p.x,
                                                TensorFormat::nhwc));
  EXPECT_EQ(r.folded_filter_desc.shape(), nhwc(6, 1, 1, 1));
  EXPECT_EQ(r.padded_diff_desc.shape(), nhwc(7, 3, 4, 2));
  EXPECT_EQ(r.folded_conv_desc.padding()[0], 8);
  EXPECT_EQ(r.folded_conv_desc.get_math_type(), p.conv.get_math_type());
  EXPECT_EQ(r.folded_grad_desc.shape(), nhwc(9, 3, 4, 2));
  EXPECT_EQ(r.filter_fold_trans_desc.pad_before()[2], 10);
  EXPECT_EQ(r.diff_pad_trans_desc.pad_before()[2], 11);
  EXPECT_EQ(r.grad_fold_trans_desc.pad_before()[2], 12);
  EXPECT_EQ(r.grad_unfold_trans_desc.pad_before()[2], 13);
}

}  // namespace
}  // namespace cudnnpp::test
