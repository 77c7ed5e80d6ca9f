#include <cudnn.h>

#include <cstdio>

extern "C" const char* stub_cudnn_version();
extern "C" void stub_cuda_call();

int main() {
  stub_cuda_call();
  std::printf("compiled %d.%d.%d, loaded %s\n", CUDNN_MAJOR, CUDNN_MINOR, CUDNN_PATCHLEVEL,
              stub_cudnn_version());
}
