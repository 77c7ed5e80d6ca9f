// A first look: descriptors, a mistake that is caught, and softmax on the GPU if there is one.
#include <cudnnpp/cudnnpp.hpp>
#include <iostream>
#include <vector>

using namespace cudnnpp;

namespace {

void describe_a_convolution() {
  const TensorDescriptor images(DataType::float16, nhwc(8, 224, 224, 3));
  const FilterDescriptor filters(DataType::float16, nhwc(64, 7, 7, 3));
  const ConvolutionDescriptor convolution({.padding = {3, 3}, .stride = {2, 2}});
  std::cout << images << " takes " << images.size_in_bytes() << " bytes.\n"
            << "A strided 7x7 convolution turns it into "
            << get_convolution_nd_forward_output_dim(convolution, images, filters) << ".\n";
  try {
    const LrnDescriptor too_wide(17, 1e-4, 0.75, 2.0);
  } catch (const Error& error) {
    std::cout << "A bad setting is refused: " << error.what() << "\n";
  }
}

void run_softmax() {
  const Handle handle;
  const TensorDescriptor scores(DataType::float32, {1, 4});
  const SoftmaxDescriptor softmax;
  const DeviceBuffer<float> x(std::vector<float>{1, 2, 3, 4});
  DeviceBuffer<float> y(x.size());

  softmax_forward(handle, softmax, 1.0, scores, x, 0.0, scores, y);
  std::cout << "The softmax of 1 2 3 4 is";
  for (const float probability : y.to_host()) std::cout << ' ' << probability;
  std::cout << ".\n";

  try {
    DeviceBuffer<float> too_short(3);
    softmax_forward(handle, softmax, 1.0, scores, x, 0.0, scores, too_short);
  } catch (const Error& error) {
    std::cout << "A short buffer is refused: " << error.what() << "\n";
  }
}

}  // namespace

int main() try {
  std::cout << "cudnnpp on cuDNN " << get_property(MAJOR_VERSION) << '.'
            << get_property(MINOR_VERSION) << '.' << get_property(PATCH_LEVEL) << "\n";
  describe_a_convolution();

  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    std::cout << "There is no usable GPU (" << cudaGetErrorString(status) << ").\n"
              << "Left out: running softmax, and the check of its buffers.\n";
    return 0;
  }
  run_softmax();
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
