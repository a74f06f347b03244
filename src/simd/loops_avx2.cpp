#include "simd/loops.h"

#ifdef PCRIDGE_HAS_AVX_LOOPS
#include "simd/before_target.h"

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif

#define Eigen EigenAvx2
#include "simd/loops_source.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

const pcridge::Loops& pcridge::avx2_loops() { return kLoops; }

#endif
