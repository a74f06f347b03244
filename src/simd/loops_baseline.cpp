// On ARM, GCC would load all of a tile's operands before using any, and run out of registers.
#if defined(__aarch64__) && !defined(__clang__)
#pragma GCC optimize("no-schedule-insns")
#endif

#include "runtime/runtime.h"
#include "simd/loops_source.h"

namespace pcridge {

const Loops& baseline_loops() { return kLoops; }

const Loops& loops() {
#ifdef PCRIDGE_HAS_AVX_LOOPS
  static const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  static const bool avx512 =
      __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
  const int bits = Runtime::current().options().vector_bits;
  if (avx512 && bits >= 512) return avx512_loops();
  if (avx2 && bits >= 256) return avx2_loops();
#endif
  return baseline_loops();
}

}  // namespace pcridge
