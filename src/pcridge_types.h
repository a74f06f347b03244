#pragma once

// RcppExports.cpp includes this and then all of RcppEigen.h, which it does not use. Taking that
// header's guard spares every install its compile time and its hundreds of warnings.
#define RcppEigen__RcppEigen__h  // NOLINT(bugprone-reserved-identifier)
