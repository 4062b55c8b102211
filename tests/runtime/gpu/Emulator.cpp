// Stands in for liblutc-cuda.so, and runs the same kernels on the processor with a fiber for each
// thread. LUTC_EMULATED_BYTES limits its memory.
//
// A warp runs as far as it can before the next has a turn, and the order changes from block to
// block, so a missing barrier gives wrong results. So does a read of memory that nothing wrote.
#include "runtime/kernels/Driver.h"

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace lutc::gpu {

/// Launches run only when the host waits, which is as late as a GPU might run them.
struct Driver::Queue {
  std::vector<Launch> launches;
};

namespace {

constexpr GpuFacts emulatedFacts{
    .multiprocessors = 4, .sharedBytes = 227 << 10, .hasClusters = true};
constexpr int junk = 0x7b;

struct Barrier {
  unsigned arrived = 0;
  uint32_t round = 0;
};

struct Block {
  unsigned index;
  std::vector<Complex> shared;
  /// The 16 that have numbers, and then one for each warp.
  std::vector<Barrier> barriers;
};

struct Thread {
  Block *block;
  unsigned index;
  boost::context::fiber fiber, scheduler;
  /// It goes on once this no longer holds that.
  const uint32_t *awaited = nullptr;
  uint32_t old = 0;
  Complex offered{};
};

struct Cluster {
  const Launch &launch;
  std::vector<Block> blocks;
  Barrier barrier;
  Thread *running = nullptr;
};

thread_local Cluster *cluster;

struct SignalState {
  /// The bytes still to come, less 2^24 until some are expected.
  int32_t balance;
  uint32_t round;
};

SignalState &stateOf(Signal *signal) { return *reinterpret_cast<SignalState *>(signal); }

void addToSignal(Signal *signal, int32_t change) {
  SignalState &state = stateOf(signal);
  state.balance += change;
  if (state.balance == 0)
    state = {-(1 << 24), state.round + 1};
}

void awaitChange(const uint32_t &round) {
  Thread &self = *cluster->running;
  self.awaited = &round;
  self.old = round;
  self.scheduler = std::move(self.scheduler).resume();
}

void arrive(Barrier &barrier, size_t threads) {
  if (++barrier.arrived < threads)
    return awaitChange(barrier.round);
  barrier = {0, barrier.round + 1};
}

template <class T>
T *inBlock(unsigned block, T *own) {
  auto *start = reinterpret_cast<std::byte *>(cluster->blocks[block].shared.data());
  return reinterpret_cast<T *>(start + (reinterpret_cast<std::byte *>(own) - sharedMemory()));
}

constexpr void (*bodies[])(const Arguments &) = {
#define LUTC_KERNEL(name, ...) runKernel<Kernel::name>,
#define LUTC_TEAMS(name, ...) runKernel<Kernel::name>,
#include "runtime/kernels/Kernels.def"
};

/// Returns whether any thread could go on.
bool runWarp(Thread *warp) {
  bool moved = false;
  for (bool moves = true; std::exchange(moves, false);)
    for (Thread *each = warp; each < warp + warpSize; ++each)
      if (each->fiber && (!each->awaited || *each->awaited != each->old)) {
        cluster->running = each;
        each->fiber = std::move(each->fiber).resume();
        moved = moves = true;
      }
  return moved;
}

/// Returns whether all its threads ended.
bool runCluster(const Launch &launch, unsigned first, unsigned count) {
  thread_local boost::context::pooled_fixedsize_stack stacks(32 << 10);
  Cluster own{launch, std::vector<Block>(count)};
  cluster = &own;
  std::vector<Thread> threads(size_t{count} * launch.threads);
  for (size_t i = 0; i < threads.size(); ++i) {
    Block &block = own.blocks[i / launch.threads];
    if (i % launch.threads == 0) {
      block = {first++, std::vector<Complex>(launch.sharedBytes / sizeof(Complex) + 1),
               std::vector<Barrier>(16 + launch.threads / warpSize)};
      std::memset(block.shared.data(), junk, launch.sharedBytes);
    }
    Thread &thread = threads[i] = {&block, unsigned(i % launch.threads)};
    thread.fiber = {std::allocator_arg, stacks, [&](boost::context::fiber &&scheduler) {
                      thread.scheduler = std::move(scheduler);
                      bodies[size_t(launch.kernel)](launch.arguments);
                      return std::move(thread.scheduler);
                    }};
  }
  size_t warps = threads.size() / warpSize;
  for (bool moves = true; std::exchange(moves, false);)
    for (size_t i = 0; i < warps; ++i)
      moves |= runWarp(&threads[(first / count % 2 ? i : warps - 1 - i) * warpSize]);
  return std::ranges::none_of(threads, [](const Thread &each) { return bool(each.fiber); });
}

class Emulator final : public Driver {
public:
  Failure open(GpuFacts &facts) override {
    if (const char *limit = std::getenv("LUTC_EMULATED_BYTES"))
      bytesLeft = std::strtoull(limit, nullptr, 10);
    facts = emulatedFacts;
    return nullptr;
  }

  Failure freeBytes(size_t &bytes) override {
    std::scoped_lock lock(mutex);
    bytes = bytesLeft;
    return nullptr;
  }

  Failure allocate(void *&memory, size_t bytes, Side side) override {
    std::scoped_lock lock(mutex);
    size_t charge = side == Side::Device ? bytes : 0;
    memory = charge <= bytesLeft ? std::memset(std::malloc(bytes), junk, bytes) : nullptr;
    if (memory)
      bytesLeft -= charges[memory] = charge;
    return nullptr;
  }

  void release(void *memory, Side) override {
    std::scoped_lock lock(mutex);
    bytesLeft += charges.extract(memory).mapped();
    std::free(memory);
  }

  Failure upload(void *to, const void *from, size_t bytes) override {
    std::memcpy(to, from, bytes);
    return nullptr;
  }

  Failure load(Kernel kernel) override {
    std::scoped_lock lock(mutex);
    isLoaded[size_t(kernel)] = true;
    return nullptr;
  }

  Failure makeQueue(Queue *&queue) override {
    queue = new Queue;
    return nullptr;
  }

  void freeQueue(Queue *queue) override {
    wait(queue);
    delete queue;
  }

  Failure launch(Queue *queue, const Launch *launches, size_t count) override {
    std::scoped_lock lock(mutex);
    for (const Launch *each = launches; each < launches + count; ++each) {
      if (!isLoaded[size_t(each->kernel)] || each->blocks == 0 || each->threads % warpSize != 0 ||
          each->threads > factsOf(each->kernel).mostThreads ||
          each->sharedBytes > emulatedFacts.sharedBytes)
        return "a GPU would refuse this launch";
      queue->launches.push_back(*each);
    }
    return nullptr;
  }

  Failure wait(Queue *queue) override {
    for (const Launch &each : std::exchange(queue->launches, {})) {
      const KernelFacts &kernel = factsOf(each.kernel);
      unsigned together = kernel.isSpread ? kernel.parts : 1;
      for (unsigned first = 0; first < each.blocks; first += together)
        if (!runCluster(each, first, together))
          return "threads wait for each other forever";
    }
    return nullptr;
  }

private:
  std::mutex mutex;
  size_t bytesLeft = size_t(4) << 30;
  std::map<void *, size_t> charges;
  bool isLoaded[kernelCount]{};
};

} // namespace

unsigned threadIndex() { return cluster->running->index; }
unsigned blockSize() { return cluster->launch.threads; }
unsigned blockIndex() { return cluster->running->block->index; }
unsigned blockCount() { return cluster->launch.blocks; }

std::byte *sharedMemory() {
  return reinterpret_cast<std::byte *>(cluster->running->block->shared.data());
}

void syncGroup(unsigned barrier, unsigned threads) {
  arrive(cluster->running->block->barriers[barrier], threads);
}

void syncWarp() { syncGroup(16 + threadIndex() / warpSize, warpSize); }
void syncBlock() { syncGroup(0, blockSize()); }
void syncCluster() { arrive(cluster->barrier, cluster->blocks.size() * blockSize()); }
void addAtomically(Word *sum, Word value) { *sum += value; }
Complex fetch(const Complex *from) { return *from; }
void prefetch(const Complex *) {}

Complex swapWithNeighbour(Complex own) {
  Thread *self = cluster->running;
  self->offered = own;
  syncWarp();
  Complex other = self[self->index % 2 ? -1 : 1].offered;
  syncWarp();
  return other;
}

void resetSignal(Signal *signal) { stateOf(signal) = {-(1 << 24), 0}; }
void expectBytes(Signal *signal, unsigned bytes) {
  addToSignal(signal, int32_t((1 << 24) + bytes));
}

void send(unsigned block, Complex *to, Complex value, Signal *signal) {
  *inBlock(block, to) = value;
  addToSignal(inBlock(block, signal), -int32_t(sizeof value));
}

void awaitRound(Signal *signal, unsigned round) {
  if (stateOf(signal).round % 2 == round % 2)
    awaitChange(stateOf(signal).round);
}

} // namespace lutc::gpu

lutc::gpu::Driver *lutc_gpu_driver(uint32_t version) {
  static lutc::gpu::Emulator emulator;
  return version == lutc::gpu::driverVersion ? &emulator : nullptr;
}
