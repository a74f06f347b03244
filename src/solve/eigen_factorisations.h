#pragma once

// As in simd/eigen.h.
#pragma GCC system_header

#include <Eigen/Cholesky>
#include <Eigen/OrderingMethods>
#include <Eigen/SparseCholesky>
