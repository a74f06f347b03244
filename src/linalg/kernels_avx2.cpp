#include "linalg/kernels.h"

#ifdef PCRIDGE_HAS_AVX_KERNELS
#include "linalg/before_target.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif

#define Eigen EigenAvx2
#include "linalg/kernels_source.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

const pcridge::Kernels& pcridge::avx2_kernels() { return kKernels; }

#endif
