#pragma once

#include <cudnnpp/graph.hpp>

#ifdef CUDNNPP_HAS_BACKEND_DESCRIPTOR_TYPE_DEVICEPROP_DESCRIPTOR

namespace cudnnpp::test {

/// An H100 as cuDNN 9.19 describes it. The last three members are those that 9.29 also asks for.
inline constexpr const char* h100_json = R"({
  "maxGridSize": [2147483647, 65535, 65535], "maxBlockSize": [1024, 1024, 64],
  "regsPerBlock": 65536, "multiProcessorCount": 132, "warpSize": 32,
  "maxSharedMemoryPerBlock": 49152, "maxSharedMemoryPerBlockOptin": 232448,
  "reservedSharedMemoryPerBlock": 1024, "maxRegistersPerSM": 65536, "maxCtasPerSM": 32,
  "maxThreadsPerBlock": 1024, "maxThreadsPerSM": 2048, "pciDeviceId": 6, "isTccDriver": 0,
  "supportCoopLaunch": 1, "totalGlobalMem": 85017493504, "smClockRateKHz": 1980000,
  "memClockRateKHz": 2619000, "l2CacheSize": 52428800, "cudaDeviceId": 0, "deviceVer": 900,
  "driverVer": 13000, "deviceName": "NVIDIA H100 80GB HBM3",
  "smCountOrigin": 0, "oversizedSharedMemoryPerBlock": 0, "memoryBusWidth": 5120})";

inline graph::DeviceProperties h100() {
  return graph::DeviceProperties({.json_representation = h100_json});
}

}  // namespace cudnnpp::test

#endif
