#pragma once

// Every standard header that Eigen uses comes first: its inline functions are shared with the rest
// of the library, and must not be compiled for wider instructions.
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

#if defined(_WIN32) && !defined(__clang__)
#include "simd/unaligned_moves.h"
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
