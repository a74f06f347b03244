#include <Rcpp/Lightest>
#include <cstdint>
#include <string>

// What R's side needs, and R itself would do too slowly or not at all.

// Which columns are bare doubles: asking in R takes longer than fitting, on a very wide frame.
// [[Rcpp::export(rng = false)]]
Rcpp::LogicalVector are_bare_doubles(const Rcpp::List& columns) {
  Rcpp::LogicalVector bare(columns.size());
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    SEXP column = columns[j];
    bare[j] =
        static_cast<int>(TYPEOF(column) == REALSXP && !Rf_isObject(column) && !Rf_isArray(column));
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
// which compares or walks a fit meets only an external pointer.
// [[Rcpp::export(rng = false)]]
SEXP new_handle(SEXP environment) {
  const Rcpp::RObject handle = R_MakeExternalPtr(nullptr, R_NilValue, R_NilValue);
  R_SetExternalPtrProtected(handle, R_MakeWeakRef(handle, environment, R_NilValue, FALSE));
  return handle;
}

// The environment, or NULL if the handle has been through serialisation or is none.
// [[Rcpp::export(rng = false)]]
SEXP open_handle(SEXP handle) {
  return TYPEOF(handle) == EXTPTRSXP ? R_WeakRefValue(R_ExternalPtrProtected(handle)) : R_NilValue;
}
