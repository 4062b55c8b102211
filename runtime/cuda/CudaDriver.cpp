// liblutc-cuda.so: the kernels as PTX, and the calls that run them on the first visible GPU.
#include "runtime/cuda/CudaApi.h"
#include "runtime/kernels/Driver.h"

#include <dlfcn.h>

#include <array>
#include <mutex>
#include <stdexcept>
#include <string>

#define LUTC_EMBED(name)                                                                           \
  asm(".pushsection .rodata\n"                                                                     \
      "lutc_ptx_" #name ": .incbin \"" #name ".ptx\"\n"                                            \
      ".byte 0\n"                                                                                  \
      ".popsection");                                                                              \
  extern "C" [[gnu::visibility("hidden")]] const char lutc_ptx_##name[];
#define LUTC_KERNEL(name, ...) LUTC_EMBED(name)
#define LUTC_TEAMS(name, ...) LUTC_EMBED(name)
#include "runtime/kernels/Kernels.def"

namespace lutc::gpu {

/// Launches that run side by side take its streams in turn. All others take the first.
struct Driver::Queue {
  static constexpr size_t width = 4;

  std::array<void *, width> streams{}, events{};
};

namespace {

using cuda::Status;

constexpr const char *modules[] = {
#define LUTC_KERNEL(name, ...) lutc_ptx_##name,
#define LUTC_TEAMS(name, ...) lutc_ptx_##name,
#include "runtime/kernels/Kernels.def"
};

/// What the PTX is compiled for, as the driver's API counts them.
constexpr int leastVersion = 12010, leastCapability = 75, clusterCapability = 90;

class CudaDriver final : public Driver {
public:
  Failure open(GpuFacts &out) override {
    return guard([&] {
      findCalls();
      int version = 0, device = 0;
      check(api.version(&version));
      if (version < leastVersion)
        throw std::runtime_error("it needs an NVIDIA driver for CUDA 12.1 or later");
      Status started = api.init(0);
      if (started == Status::NoDevice)
        throw std::runtime_error("the NVIDIA driver finds no GPU");
      check(started);
      check(api.device(&device, 0));
      auto attribute = [&](cuda::DeviceAttribute which) {
        int value = 0;
        check(api.attribute(&value, which, device));
        return unsigned(value);
      };
      using enum cuda::DeviceAttribute;
      int capability = int(10 * attribute(CapabilityMajor) + attribute(CapabilityMinor));
      if (capability < leastCapability)
        throw std::runtime_error("it needs a GPU of compute capability 7.5 or later");
      out = facts = {attribute(Multiprocessors), attribute(SharedBytesPerBlock),
                     capability >= clusterCapability};
      check(api.retainContext(&context, device));
    });
  }

  Failure freeBytes(size_t &bytes) override {
    size_t total = 0;
    return inContext([&] { check(api.memoryInfo(&bytes, &total)); });
  }

  Failure allocate(void *&memory, size_t bytes, Side side) override {
    return inContext([&] {
      Status status = (side == Side::Device ? api.allocate : api.allocateHost)(&memory, bytes);
      if (status == Status::OutOfMemory)
        memory = nullptr;
      else
        check(status);
    });
  }

  void release(void *memory, Side side) override {
    inContext([&] { (side == Side::Device ? api.release : api.releaseHost)(memory); });
  }

  Failure upload(void *to, const void *from, size_t bytes) override {
    return inContext([&] {
      check(api.upload(to, from, bytes));
      // The copy may have come only as far as the driver's own buffer.
      check(api.synchronize(nullptr));
    });
  }

  Failure load(Kernel kernel) override {
    std::scoped_lock lock(loading);
    if (functions[size_t(kernel)])
      return nullptr;
    return inContext([&] {
      void *module = nullptr, *function = nullptr;
      check(api.loadModule(&module, modules[size_t(kernel)]));
      check(api.function(&function, module, "run"));
      check(api.setAttribute(function, cuda::dynamicSharedBytesAttribute, int(facts.sharedBytes)));
      functions[size_t(kernel)] = function;
    });
  }

  Failure makeQueue(Queue *&queue) override {
    queue = nullptr;
    Failure failure = inContext([&] {
      queue = new Queue;
      for (size_t i = 0; i < Queue::width; ++i) {
        check(api.makeStream(&queue->streams[i], cuda::nonBlockingStream));
        check(api.makeEvent(&queue->events[i], cuda::untimedEvent));
      }
    });
    if (failure && queue)
      freeQueue(queue);
    return failure;
  }

  void freeQueue(Queue *queue) override {
    inContext([&] {
      for (void *stream : queue->streams)
        if (stream) {
          api.synchronize(stream);
          api.freeStream(stream);
        }
      for (void *event : queue->events)
        if (event)
          api.freeEvent(event);
    });
    delete queue;
  }

  Failure launch(Queue *queue, const Launch *launches, size_t count) override {
    return inContext([&] {
      auto follow = [&](size_t later, size_t earlier) {
        check(api.record(queue->events[earlier], queue->streams[earlier]));
        check(api.awaitEvent(queue->streams[later], queue->events[earlier], 0));
      };
      size_t used = std::min(count, Queue::width);
      for (size_t i = 1; i < used; ++i)
        follow(i, 0);
      for (size_t i = 0; i < count; ++i)
        start(launches[i], queue->streams[i % used]);
      for (size_t i = 1; i < used; ++i)
        follow(0, i);
    });
  }

  Failure wait(Queue *queue) override {
    return inContext([&] { check(api.synchronize(queue->streams[0])); });
  }

private:
  void findCalls() {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
      throw std::runtime_error(std::string("there is no NVIDIA driver (") + dlerror() + ")");
    auto find = [&]<class Call>(Call &call, const char *symbol) {
      call = reinterpret_cast<Call>(dlsym(library, symbol));
      if (!call)
        throw std::runtime_error(std::string("the NVIDIA driver lacks ") + symbol);
    };
#define LUTC_FIND(member, symbol, ...) find(api.member, #symbol);
    LUTC_CUDA_CALLS(LUTC_FIND)
  }

  void start(Launch launch, void *stream) const {
    const KernelFacts &kernel = factsOf(launch.kernel);
    cuda::ClusterAttribute cluster;
    cluster.value[0] = kernel.parts;
    cuda::LaunchConfig config{
        {launch.blocks, 1, 1}, {launch.threads, 1, 1}, launch.sharedBytes, stream, &cluster,
        kernel.isSpread};
    void *parameter = &launch.arguments;
    check(api.launch(&config, functions[size_t(launch.kernel)], &parameter, nullptr));
  }

  void check(Status status) const {
    if (status == Status::Success)
      return;
    const char *text = nullptr;
    api.describe(status, &text);
    throw std::runtime_error(std::string(text ? text : "unknown fault") + " (CUDA error " +
                             std::to_string(int(status)) + ")");
  }

  template <class Body>
  static Failure guard(Body body) {
    thread_local std::string message;
    try {
      body();
      return nullptr;
    } catch (const std::exception &error) {
      return (message = error.what()).c_str();
    }
  }

  /// Leaves the thread with whatever context its caller had.
  template <class Body>
  Failure inContext(Body body) {
    if (Failure failure = guard([&] { check(api.pushContext(context)); }))
      return failure;
    Failure failure = guard(body);
    void *popped = nullptr;
    api.popContext(&popped);
    return failure;
  }

  cuda::Api api{};
  void *context = nullptr;
  GpuFacts facts;
  std::mutex loading;
  std::array<void *, kernelCount> functions{};
};

} // namespace
} // namespace lutc::gpu

lutc::gpu::Driver *lutc_gpu_driver(uint32_t version) {
  static lutc::gpu::CudaDriver driver;
  return version == lutc::gpu::driverVersion ? &driver : nullptr;
}
