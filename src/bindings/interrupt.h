#pragma once

#include <Rcpp/Lightest>

namespace pcridge {

// Lets R signal an interrupt, or the error of a time limit, and unwinds C++ on the way to its
// handler. Rcpp's own check hides the handlers, and reports both as interrupts.
inline void check_interrupt() {
  Rcpp::unwindProtect([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
}

}  // namespace pcridge
