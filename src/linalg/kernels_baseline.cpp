#include "linalg/kernels_source.h"
#include "linalg/runtime.h"

namespace pcridge {

const Kernels& kernels() {
#ifdef PCRIDGE_HAS_AVX_KERNELS
  static const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  static const bool avx512 =
      __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
  const int bits = Runtime::current().options().vector_bits;
  if (avx512 && bits >= 512) return avx512_kernels();
  if (avx2 && bits >= 256) return avx2_kernels();
#endif
  return kKernels;
}

}  // namespace pcridge
