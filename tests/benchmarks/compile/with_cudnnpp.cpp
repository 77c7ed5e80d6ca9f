// One convolution through cudnnpp. The files here are only compiled, to time the compiler.
#include <cudnnpp/cudnnpp.hpp>

using namespace cudnnpp;

void convolve(const Handle& handle, ConstBufferRef x, ConstBufferRef w, BufferRef y) {
  const TensorDescriptor images(DataType::float16, nhwc(8, 56, 56, 64));
  const FilterDescriptor filters(DataType::float16, nhwc(64, 3, 3, 64));
  const ConvolutionDescriptor conv({.padding = {1, 1}});
  const auto best =
      get_convolution_forward_algorithm_v7(handle, images, filters, conv, images).best();
  Workspace workspace(best.workspace_bytes);
  convolution_forward(handle, 1.0, images, x, filters, w, conv, best, workspace, 0.0, images, y);
}
