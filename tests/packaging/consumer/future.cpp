// Plays the imagined release of future.h, and uses what was generated from it.
#include <cudnnpp/cudnnpp.hpp>
#include <iostream>
#include <numeric>

struct cudnnWarpStruct {
  cudnnWarpMode_t mode;
  double angle;
};

size_t cudnnGetVersion() { return CUDNN_VERSION; }

cudnnStatus_t cudnnCreateWarpDescriptor(cudnnWarpDescriptor_t* warp) {
  *warp = new cudnnWarpStruct{};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroyWarpDescriptor(cudnnWarpDescriptor_t warp) {
  std::cout << "destroyed\n";
  delete warp;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetWarpDescriptor(cudnnWarpDescriptor_t warp, cudnnWarpMode_t mode,
                                     double angle) {
  *warp = {mode, angle};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetWarpDescriptor(cudnnWarpDescriptor_t warp, cudnnWarpMode_t* mode,
                                     double* angle) {
  *mode = warp->mode;
  *angle = warp->angle;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnWarpForward(cudaStream_t, cudnnWarpDescriptor_t warp, const void* alpha,
                               cudnnTensorDescriptor_t, const void* x, cudnnTensorDescriptor_t,
                               void* y) {
  const float scaled = *static_cast<const float*>(alpha) * *static_cast<const float*>(x);
  *static_cast<float*>(y) = scaled + static_cast<float>(warp->angle);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnWarpTotal(int count, const int* steps, int* total) {
  *total = std::accumulate(steps, steps + count, 0);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnMystery(void*, int (*)(int), const float[2][2]) {
  return CUDNN_STATUS_NOT_SUPPORTED;
}

using namespace cudnnpp;

static_assert(requires(WarpDescriptor warp, TensorDescriptor desc, DeviceBuffer<float> buffer) {
  warp_forward(nullptr, warp, 1.0, desc, buffer, desc, buffer);
});

int main() {
  const WarpDescriptor warp(WarpMode::nearest, 0.5);
  std::cout << WarpDescriptor::borrow(warp.native()) << "\n"
            << WarpMode::default_ << ' ' << ActivationMode::future << ' ' << warp_max_steps << "\n";

  const TensorDescriptor scalar(DataType::float32, {1});
  const float x = 3;
  float y = 0;
  warp_forward(nullptr, warp, 2.0, scalar, &x, scalar, &y);
  std::cout << y << ' ' << warp_total({1, 2, 4}) << "\n";

  try {
    std::cout << warp_total(std::vector<int>(13));
  } catch (const Error& error) {
    std::cout << error.what() << "\n";
  }
  try {
    unchecked::mystery(nullptr, nullptr, nullptr);
  } catch (const Error& error) {
    std::cout << error.status() << "\n";
  }
}
