#include "linalg/kernels.h"

#ifdef PCRIDGE_HAS_AVX2_KERNELS

// Every standard header that Eigen uses comes first: its inline functions are shared with the rest
// of the library, and must not be compiled for AVX2.
#include <immintrin.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <cerrno>
#include <cfloat>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <memory>
#include <new>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif

// A target region does not define the macros from which Eigen picks its instructions.
// NOLINTBEGIN(bugprone-reserved-identifier)
#ifndef __AVX2__
#define __SSE3__ 1
#define __SSSE3__ 1
#define __SSE4_1__ 1
#define __SSE4_2__ 1
#define __AVX__ 1
#define __AVX2__ 1
#define __FMA__ 1
#endif
// NOLINTEND(bugprone-reserved-identifier)
#define Eigen EigenAvx2

#include "linalg/kernels_source.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

const pcridge::Kernels& pcridge::avx2_kernels() { return kKernels; }

#endif
