#include "bindings/families.h"

#include <map>
#include <string>

#include "bindings/convert.h"
#include "families/canonical.h"
#include "families/cox.h"
#include "families/foreign.h"
#include "families/glm.h"

namespace pcridge {
namespace {

std::unique_ptr<RowFamily> as_glm(const Rcpp::List& likelihood) {
  const std::map<std::string, Link::Kind> links{{"power", Link::Kind::kPower},
                                                {"logit", Link::Kind::kLogit},
                                                {"probit", Link::Kind::kProbit},
                                                {"cloglog", Link::Kind::kCloglog},
                                                {"cauchit", Link::Kind::kCauchit}};
  const std::map<std::string, Variance::Kind> variances{
      {"power", Variance::Kind::kPower},
      {"binomial", Variance::Kind::kBinomial},
      {"negative binomial", Variance::Kind::kNegativeBinomial}};
  return glm_family(
      {links.at(likelihood["link"]), Rcpp::as<double>(likelihood["link_power"])},
      {variances.at(likelihood["variance"]), Rcpp::as<double>(likelihood["parameter"])});
}

std::unique_ptr<RowFamily> as_foreign(const Rcpp::List& likelihood) {
  const auto function = [&](const char* name) {
    return [own = Rcpp::Function(SEXP{likelihood[name]})](const auto&... values) -> Matrix {
      return as_matrix(
          Rcpp::RObject(own(Rcpp::NumericVector(values.data(), values.data() + values.size())...)));
    };
  };
  const auto link = [own = function("link")](double mean) -> Vector {
    return own(Vector::Constant(1, mean).eval());
  };
  return foreign_family({function("differentiate"), function("curvatures"), function("means"),
                         function("deviances"), link, Rcpp::as<bool>(likelihood["has_classes"])});
}

}  // namespace

std::unique_ptr<RowFamily> as_row_family(const Rcpp::List& likelihood, Index columns) {
  const std::string name = likelihood["name"];
  if (name == "binomial") return binomial_family();
  if (name == "poisson") return poisson_family();
  if (name == "multinomial") {
    return multinomial_family(columns, likelihood.containsElementNamed("apart"));
  }
  return name == "glm" ? as_glm(likelihood) : as_foreign(likelihood);
}

std::unique_ptr<Family> as_family(const Rcpp::List& likelihood, Index columns) {
  if (Rcpp::as<std::string>(likelihood["name"]) != "cox") return as_row_family(likelihood, columns);
  return cox_family(Rcpp::as<bool>(likelihood["efron"]));
}

}  // namespace pcridge
