#pragma once

#include <Rcpp/Lightest>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <utility>

#include "fit/fits.h"
#include "fit/per_response.h"
#include "runtime/runtime.h"

namespace pcridge {

using Field = std::pair<const char*, Rcpp::RObject>;
Rcpp::List named_list(std::initializer_list<Field> fields);

// One call into the core: its runtime, its storage, and its typed results as R's objects.
class Call final : public Storage {
 public:
  // Gives what `work` returns or, if the core fails, a list with the `failure` for the user.
  static SEXP run(const Rcpp::List& settings, const std::function<Rcpp::RObject(Call&)>& work);

  Stored allocate(Index rows, Index cols) override;
  // `validation` has the `draws`, and the function that will `score` each.
  Resampling resampling(const Rcpp::List& validation);

  // Hands a stored matrix over to R.
  Rcpp::RObject wrap(const Stored& stored);
  Rcpp::RObject wrap(const std::optional<Stored>& stored);
  Rcpp::RObject wrap(const Matrix& values) { return wrap(copy(values)); }
  Rcpp::RObject wrap(const Vector& values);
  Rcpp::RObject wrap(double value) { return wrap(Vector::Constant(1, value).eval()); }
  Rcpp::RObject wrap(const Summary& summary);
  Rcpp::RObject wrap(const ScalingResults& results);
  Rcpp::RObject wrap(const PcaResults& results);
  Rcpp::RObject wrap(const PcrResults& results);
  Rcpp::RObject wrap(const RidgeResults& results);
  Rcpp::RObject wrap(const LikelihoodPcrResults& results);
  Rcpp::RObject wrap(const ResponseResults& results);

 private:
  explicit Call(const Rcpp::List& settings);

  Runtime runtime_;
  std::map<const double*, Rcpp::RObject> stored_;
};

}  // namespace pcridge
