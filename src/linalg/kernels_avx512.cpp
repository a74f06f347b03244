#include "linalg/kernels.h"

#ifdef PCRIDGE_HAS_AVX_KERNELS
#include "linalg/before_target.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx512f,avx512dq,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx512f,avx512dq,fma")
#endif

// NOLINTBEGIN(bugprone-reserved-identifier)
#ifndef __AVX512DQ__
#define __AVX512F__ 1
#define __AVX512DQ__ 1
#endif
// NOLINTEND(bugprone-reserved-identifier)
#define EIGEN_ENABLE_AVX512
#define Eigen EigenAvx512
#include "linalg/kernels_source.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

const pcridge::Kernels& pcridge::avx512_kernels() { return kKernels; }

#endif
