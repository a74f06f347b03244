#include <Rcpp/Lightest>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "bindings/interrupt.h"

// What R's side needs, and R itself would do too slowly or not at all.

// Which columns are bare doubles or integers: asking in R takes longer than fitting, on a very wide
// frame.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector are_bare_numbers(const Rcpp::List& columns) {
  Rcpp::LogicalVector bare(columns.size());
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    SEXP column = columns[j];
    bare[j] = static_cast<int>((TYPEOF(column) == REALSXP || TYPEOF(column) == INTSXP) &&
                               !Rf_isObject(column) && !Rf_isArray(column));
  }
  return bare;
}

// As paste0(prefix, first + 0:(count - 1)), which on very wide data takes as long as a fit.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector numbered(const std::string& prefix, int count, int first = 1) {
  Rcpp::CharacterVector names(count);
  for (int j = 0; j < count; ++j) names[j] = prefix + std::to_string(first + j);
  return names;
}

// How many of so many random changes of sign leave the sum of `values` at least as large. It draws
// the numbers that `round(runif(length(values)))` would for each.
// [[Rcpp::export]]
int count_larger_flips(const Rcpp::NumericVector& values, int flips) {
  int count = 0;
  for (int flip = 0; flip < flips; ++flip) {
    pcridge::check_interrupt();
    double lost = 0;
    for (const double value : values) lost += value * (1 + std::copysign(1.0, 0.5 - unif_rand()));
    count += static_cast<int>(lost <= 0);
  }
  return count;
}

// A number below 2^31 for each label, which depends on nothing but its bytes: their FNV-1a
// hash, whose bits are then mixed so that labels which differ little fall apart.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector hashed(const Rcpp::CharacterVector& labels) {
  Rcpp::IntegerVector keys(labels.size());
  for (R_xlen_t i = 0; i < labels.size(); ++i) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char* c = Rf_translateCharUTF8(STRING_ELT(labels, i)); *c != '\0'; ++c) {
      hash = (hash ^ static_cast<unsigned char>(*c)) * 0x100000001b3;
    }
    hash = (hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
    keys[i] = static_cast<int>(hash >> 33);
  }
  return keys;
}

// A handle that keeps `environment` for as long as it lives itself, but is serialised without it:
// R does not save a weak reference's value. The reference sits inside its own key, so that code
// which compares or walks a fit meets only an external pointer; and there in an environment, which
// object.size() does not enter.
// [[Rcpp::export(rng = false)]]
SEXP new_handle(SEXP environment) {
  const Rcpp::RObject handle = R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue);
  const Rcpp::RObject box = R_NewEnv(R_EmptyEnv, FALSE, 0);
  const Rcpp::RObject reference = R_MakeWeakRef(handle, environment, R_NilValue, FALSE);
  Rf_defineVar(Rf_install("reference"), reference, box);
  R_SetExternalPtrProtected(handle, box);
  return handle;
}

// The environment, or NULL if the handle has been through serialisation or is none.
// [[Rcpp::export(rng = false)]]
SEXP open_handle(SEXP handle) {
  if (TYPEOF(handle) != EXTPTRSXP) return R_NilValue;
  return R_WeakRefValue(Rf_eval(Rf_install("reference"), R_ExternalPtrProtected(handle)));
}

// Is this code as one would type it: only names, single values and calls, and no function?
// [[Rcpp::export(rng = false)]]
bool is_plain_code(const Rcpp::RObject& code) {
  std::vector<SEXP> open{code};
  while (!open.empty()) {
    SEXP part = open.back();
    open.pop_back();
    if (part == R_NilValue || TYPEOF(part) == SYMSXP) continue;
    if (!Rcpp::RObject(part).attributeNames().empty()) return false;
    if (Rf_isVectorAtomic(part) && Rf_xlength(part) <= 1) continue;
    if (TYPEOF(part) != LANGSXP || CAR(part) == Rf_install("function")) return false;
    for (; part != R_NilValue; part = CDR(part)) open.push_back(CAR(part));
  }
  return true;
}
