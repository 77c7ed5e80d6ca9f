#pragma once

#include <gtest/gtest.h>

#include <cudnnpp/handle.hpp>

namespace cudnnpp::test {

/// Skips without a GPU, or fails if CUDNNPP_REQUIRE_GPU=1. Fails if a test leaves a CUDA error.
class GpuTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// One handle on the default stream serves all tests, since creating one is slow.
  static const Handle& handle();

 private:
  bool has_gpu_ = false;
};

template <class Parameter>
class GpuTestWith : public GpuTest, public testing::WithParamInterface<Parameter> {};

/// A non-blocking stream, which the default stream does not wait for.
class Stream {
 public:
  Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  operator cudaStream_t() const { return stream_; }

 private:
  cudaStream_t stream_ = nullptr;
};

}  // namespace cudnnpp::test
