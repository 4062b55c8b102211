// All that kernels ask of a GPU. Elsewhere these are only declared, so that a test can run the same
// kernels on the processor.
#pragma once

#include "runtime/kernels/Tasks.h"

namespace lutc::gpu {

constexpr unsigned warpSize = 32;

/// Counts the bytes that arrive in a block's shared memory from others of its cluster.
struct Signal {
  uint64_t state;
};

unsigned threadIndex();
unsigned blockSize();
unsigned blockIndex();
unsigned blockCount();
std::byte *sharedMemory();

void syncWarp();
/// Among so many threads, in whole warps, that name the same barrier from 1 to 15.
void syncGroup(unsigned barrier, unsigned threads);
void syncBlock();
void addAtomically(Word *sum, Word value);
/// Of memory that the kernel does not write. The load stays where it is written, which may be long
/// before its use.
Complex fetch(const Complex *from);
/// Brings the 128 bytes there into the second-level cache.
void prefetch(const Complex *from);
/// Between threads 2i and 2i + 1. The whole warp must call it.
Complex swapWithNeighbour(Complex own);

// A cluster is a few neighbouring blocks, which run at the same time.

/// Also makes the signals that were reset ready for other blocks.
void syncCluster();
void resetSignal(Signal *signal);
/// Writes to the place that `to` has in another block, and counts that on its `signal`.
void send(unsigned block, Complex *to, Complex value, Signal *signal);
/// One thread says how many bytes end the signal's next round.
void expectBytes(Signal *signal, unsigned bytes);
void awaitRound(Signal *signal, unsigned round);

} // namespace lutc::gpu
