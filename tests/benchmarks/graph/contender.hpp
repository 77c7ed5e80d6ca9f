#pragma once

#include <cudnn.h>

#include <cstdint>
#include <functional>

/// A float16 convolution on square images, channels last, padded to keep their size.
struct Problem {
  std::int64_t batch;
  std::int64_t size;
  std::int64_t channels;
  std::int64_t filters;
  std::int64_t taps;
};

struct Addresses {
  void* x;
  void* w;
  void* y;
  void* workspace;
};

/// Builds the plan as cudnn-frontend's samples do, and returns what runs it.
std::function<void()> plan_with_frontend(cudnnHandle_t handle, const Problem& problem,
                                         const Addresses& addresses);
