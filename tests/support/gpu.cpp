#include "support/gpu.hpp"

#include <cstdlib>
#include <string_view>

namespace cudnnpp::test {

void GpuTest::SetUp() {
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  has_gpu_ = status == cudaSuccess && devices > 0;
  if (has_gpu_) return;
  const char* required = std::getenv("CUDNNPP_REQUIRE_GPU");
  if (required != nullptr && std::string_view(required) == "1") {
    FAIL() << "CUDNNPP_REQUIRE_GPU=1, and there is no GPU: " << cudaGetErrorString(status);
  }
  GTEST_SKIP() << "no GPU";
}

void GpuTest::TearDown() {
  if (has_gpu_) {
    EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  }
}

const Handle& GpuTest::handle() {
  static const Handle shared;
  return shared;
}

Stream::Stream() {
  detail::check_cuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking),
                     "cudaStreamCreate");
}

Stream::~Stream() { cudaStreamDestroy(stream_); }

}  // namespace cudnnpp::test
