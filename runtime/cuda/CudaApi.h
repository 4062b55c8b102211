// The few calls of NVIDIA's driver API that lutc makes. They are found when the GPU is opened, so
// that building needs no CUDA toolkit. All handles are pointers, as device addresses are.
#pragma once

#include <cstddef>

namespace lutc::cuda {

enum class Status : int { Success = 0, OutOfMemory = 2, NoDevice = 100 };

enum class DeviceAttribute : int {
  Multiprocessors = 16,
  CapabilityMajor = 75,
  CapabilityMinor = 76,
  SharedBytesPerBlock = 97
};

constexpr int dynamicSharedBytesAttribute = 8;
constexpr unsigned nonBlockingStream = 1, untimedEvent = 2;

/// The launch attribute that gives the size of a cluster.
struct ClusterAttribute {
  int id = 4;
  alignas(8) unsigned value[16]{1, 1, 1};
};

struct LaunchConfig {
  unsigned blocks[3], threads[3], sharedBytes;
  void *stream;
  const ClusterAttribute *attributes;
  unsigned attributeCount;
};

// X(member, symbol, parameters)
#define LUTC_CUDA_CALLS(X)                                                                         \
  X(init, cuInit, unsigned)                                                                        \
  X(version, cuDriverGetVersion, int *)                                                            \
  X(describe, cuGetErrorString, Status, const char **)                                             \
  X(device, cuDeviceGet, int *, int)                                                               \
  X(attribute, cuDeviceGetAttribute, int *, DeviceAttribute, int)                                  \
  X(retainContext, cuDevicePrimaryCtxRetain, void **, int)                                         \
  X(pushContext, cuCtxPushCurrent_v2, void *)                                                      \
  X(popContext, cuCtxPopCurrent_v2, void **)                                                       \
  X(memoryInfo, cuMemGetInfo_v2, size_t *, size_t *)                                               \
  X(allocate, cuMemAlloc_v2, void **, size_t)                                                      \
  X(release, cuMemFree_v2, void *)                                                                 \
  X(allocateHost, cuMemAllocHost_v2, void **, size_t)                                              \
  X(releaseHost, cuMemFreeHost, void *)                                                            \
  X(upload, cuMemcpyHtoD_v2, void *, const void *, size_t)                                         \
  X(loadModule, cuModuleLoadData, void **, const void *)                                           \
  X(function, cuModuleGetFunction, void **, void *, const char *)                                  \
  X(setAttribute, cuFuncSetAttribute, void *, int, int)                                            \
  X(makeStream, cuStreamCreate, void **, unsigned)                                                 \
  X(freeStream, cuStreamDestroy_v2, void *)                                                        \
  X(synchronize, cuStreamSynchronize, void *)                                                      \
  X(makeEvent, cuEventCreate, void **, unsigned)                                                   \
  X(freeEvent, cuEventDestroy_v2, void *)                                                          \
  X(record, cuEventRecord, void *, void *)                                                         \
  X(awaitEvent, cuStreamWaitEvent, void *, void *, unsigned)                                       \
  X(launch, cuLaunchKernelEx, const LaunchConfig *, void *, void **, void **)

struct Api {
#define LUTC_DECLARE(member, symbol, ...) Status (*member)(__VA_ARGS__);
  LUTC_CUDA_CALLS(LUTC_DECLARE)
#undef LUTC_DECLARE
};

} // namespace lutc::cuda
