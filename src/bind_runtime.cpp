#include <new>
#include <stdexcept>
#include <string>
#include <thread>

#include "bindings/call.h"

// The runtime's limits, and what the tests ask of it.

namespace {

using pcridge::Call;

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP core_require_memory(double doubles, const std::string& purpose, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& /*call*/) {
    pcridge::require_memory(doubles, purpose);
    return Rcpp::RObject();
  });
}

// [[Rcpp::export(rng = false)]]
SEXP core_threads(const Rcpp::List& settings) {
  return Call::run(settings, [](Call& call) {
    return call.wrap(pcridge::volume(pcridge::Runtime::current().threads()));
  });
}

// For the tests: one task fails on a worker, while this thread waits in the other to be stopped.
// [[Rcpp::export(rng = false)]]
SEXP core_fail_in_worker(bool out_of_memory, const Rcpp::List& settings) {
  return Call::run(settings, [&](Call& /*call*/) {
    const std::thread::id caller = std::this_thread::get_id();
    pcridge::parallel_for(2, 2 * pcridge::kParallelFlops, [&](std::ptrdiff_t /*task*/) {
      while (std::this_thread::get_id() == caller) pcridge::checkpoint();
      if (out_of_memory) throw std::bad_alloc();
      throw std::runtime_error("A worker failed.");
    });
    return Rcpp::RObject();
  });
}
