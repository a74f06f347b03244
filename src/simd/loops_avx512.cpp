#include "simd/loops.h"

#ifdef PCRIDGE_HAS_AVX_LOOPS
#include "simd/before_target.h"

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
#include "simd/loops_source.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

const pcridge::Loops& pcridge::avx512_loops() { return kLoops; }

#endif
