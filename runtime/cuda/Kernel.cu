// Compiled once for each kernel, which LUTC_KERNEL_NAME gives, into a module of PTX. The driver then
// compiles only those that a program uses. Clang needs nothing of the CUDA toolkit for this.
#include <cstddef>
#include <cstdint>

extern __attribute__((shared, aligned(16))) std::byte dynamicShared[];

#pragma clang force_cuda_host_device begin
#include "runtime/kernels/Kernels.h"

namespace lutc::gpu {

inline unsigned threadIndex() { return __nvvm_read_ptx_sreg_tid_x(); }
inline unsigned blockSize() { return __nvvm_read_ptx_sreg_ntid_x(); }
inline unsigned blockIndex() { return __nvvm_read_ptx_sreg_ctaid_x(); }
inline unsigned blockCount() { return __nvvm_read_ptx_sreg_nctaid_x(); }
inline std::byte *sharedMemory() { return dynamicShared; }

inline void syncWarp() { asm volatile("bar.warp.sync -1;" ::: "memory"); }
inline void syncBlock() { __syncthreads(); }

inline void syncGroup(unsigned barrier, unsigned threads) {
  asm volatile("bar.sync %0, %1;" ::"r"(barrier), "r"(threads) : "memory");
}

inline void addAtomically(Word *sum, Word value) {
  asm volatile("red.add.u64 [%0], %1;" ::"l"(sum), "l"(value) : "memory");
}

inline Complex fetch(const Complex *from) {
  Complex value;
  asm volatile("ld.global.v2.f64 {%0, %1}, [%2];" : "=d"(value.re), "=d"(value.im) : "l"(from));
  return value;
}

inline void prefetch(const Complex *from) { asm volatile("prefetch.global.L2 [%0];" ::"l"(from)); }

inline Complex swapWithNeighbour(Complex own) {
  struct Quarters {
    int at[4];
  } quarters = __builtin_bit_cast(Quarters, own);
  for (int &quarter : quarters.at)
    quarter = __nvvm_shfl_sync_bfly_i32(-1, quarter, 1, warpSize - 1);
  return __builtin_bit_cast(Complex, quarters);
}

inline uint32_t sharedAddress(const void *pointer) {
  return uint32_t(uintptr_t((const __attribute__((address_space(3))) void *)pointer));
}

inline uint32_t addressInBlock(unsigned block, const void *pointer) {
  uint32_t address;
  asm("mapa.shared::cluster.u32 %0, %1, %2;"
      : "=r"(address)
      : "r"(sharedAddress(pointer)), "r"(block));
  return address;
}

inline void syncCluster() {
  asm volatile("fence.mbarrier_init.release.cluster;\n"
               "barrier.cluster.arrive;\n"
               "barrier.cluster.wait;" ::
                   : "memory");
}

inline void resetSignal(Signal *signal) {
  asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(sharedAddress(signal)) : "memory");
}

inline void send(unsigned block, Complex *to, Complex value, Signal *signal) {
  asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.f64 [%0], {%1, %2}, [%3];"
               :
               : "r"(addressInBlock(block, to)), "d"(value.re), "d"(value.im),
                 "r"(addressInBlock(block, signal))
               : "memory");
}

inline void expectBytes(Signal *signal, unsigned bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;"
               :
               : "r"(sharedAddress(signal)), "r"(bytes)
               : "memory");
}

inline void awaitRound(Signal *signal, unsigned round) {
  asm volatile("{ .reg .pred done;\n"
               "again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1;\n"
               "@!done bra again; }"
               :
               : "r"(sharedAddress(signal)), "r"(round % 2)
               : "memory");
}

} // namespace lutc::gpu
#pragma clang force_cuda_host_device end

constexpr lutc::gpu::Kernel chosen = lutc::gpu::Kernel::LUTC_KERNEL_NAME;

extern "C" __attribute__((global, launch_bounds(factsOf(chosen).mostThreads, 1))) void
run(const __attribute__((grid_constant)) lutc::gpu::Arguments arguments) {
  lutc::gpu::runKernel<chosen>(arguments);
}
