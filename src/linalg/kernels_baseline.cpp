#include "linalg/kernels_source.h"
#include "linalg/runtime.h"

namespace pcridge {

const Kernels& baseline_kernels() { return kKernels; }

const Kernels& kernels() {
#ifdef PCRIDGE_HAS_AVX2_KERNELS
  static const bool supported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
  if (supported && Runtime::current().options().avx2) return avx2_kernels();
#endif
  return baseline_kernels();
}

}  // namespace pcridge
