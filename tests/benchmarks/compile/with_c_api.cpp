// One convolution through cudnn.h, with the standard headers that such a file usually has.
#include <cudnn.h>

#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

static void check(cudnnStatus_t status) {
  if (status != CUDNN_STATUS_SUCCESS) throw std::runtime_error(cudnnGetErrorString(status));
}

void convolve(cudnnHandle_t handle, const void* x, const void* w, void* y, void* workspace) {
  cudnnTensorDescriptor_t images = nullptr;
  cudnnFilterDescriptor_t filters = nullptr;
  cudnnConvolutionDescriptor_t conv = nullptr;
  check(cudnnCreateTensorDescriptor(&images));
  check(cudnnCreateFilterDescriptor(&filters));
  check(cudnnCreateConvolutionDescriptor(&conv));
  check(cudnnSetTensor4dDescriptor(images, CUDNN_TENSOR_NHWC, CUDNN_DATA_HALF, 8, 64, 56, 56));
  check(cudnnSetFilter4dDescriptor(filters, CUDNN_DATA_HALF, CUDNN_TENSOR_NHWC, 64, 64, 3, 3));
  check(cudnnSetConvolution2dDescriptor(conv, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT));
  cudnnConvolutionFwdAlgoPerf_t best{};
  int count = 0;
  check(cudnnGetConvolutionForwardAlgorithm_v7(handle, images, filters, conv, images, 1, &count,
                                               &best));
  const float one = 1, zero = 0;
  check(cudnnConvolutionForward(handle, &one, images, x, filters, w, conv, best.algo, workspace,
                                best.memory, &zero, images, y));
  check(cudnnDestroyConvolutionDescriptor(conv));
  check(cudnnDestroyFilterDescriptor(filters));
  check(cudnnDestroyTensorDescriptor(images));
}
