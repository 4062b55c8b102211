// The boundary of liblutc-cuda.so. Only plain data crosses it, because a built program has a C++
// library of its own.
#pragma once

#include "runtime/kernels/Kernels.h"

namespace lutc::gpu {

/// Changes whenever anything in this folder changes its layout or meaning.
constexpr uint32_t driverVersion = 1;

struct GpuFacts {
  unsigned multiprocessors = 0;
  /// The most that one block can have.
  unsigned sharedBytes = 0;
  bool hasClusters = false;
};

struct Launch {
  Kernel kernel;
  unsigned blocks, threads, sharedBytes;
  Arguments arguments;
};

/// Null, or else why a call failed. The text lasts until the thread's next call.
using Failure = const char *;

enum class Side { Device, Host };

/// One GPU. Any thread may call it, but only one at a time with the same queue.
class Driver {
public:
  /// Work that runs in order, while its caller goes on.
  struct Queue;

  /// Comes before all else.
  virtual Failure open(GpuFacts &facts) = 0;
  virtual Failure freeBytes(size_t &bytes) = 0;
  /// Kernels reach either side through the same pointer. Gives null if there is no room.
  virtual Failure allocate(void *&memory, size_t bytes, Side side) = 0;
  virtual void release(void *memory, Side side) = 0;
  /// Returns once the bytes are on the device.
  virtual Failure upload(void *to, const void *from, size_t bytes) = 0;
  /// Makes a kernel ready to launch, which is slow only the first time.
  virtual Failure load(Kernel kernel) = 0;

  virtual Failure makeQueue(Queue *&queue) = 0;
  /// Waits for its work first.
  virtual void freeQueue(Queue *queue) = 0;
  /// These launches may run side by side.
  virtual Failure launch(Queue *queue, const Launch *launches, size_t count) = 0;
  virtual Failure wait(Queue *queue) = 0;

protected:
  ~Driver() = default;
};

} // namespace lutc::gpu

/// Null if the library is for another version.
extern "C" lutc::gpu::Driver *lutc_gpu_driver(uint32_t version);
