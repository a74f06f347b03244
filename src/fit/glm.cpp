#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "fit/fits.h"
#include "model/glm_path.h"

namespace pcridge {
namespace {

constexpr double kWholePath = -std::numeric_limits<double>::infinity();
// The default grid ends before a fit explains more than this share of the null deviance.
constexpr double kSaturated = 0.999;

// Fits of one form to one training set.
struct Stretch {
  std::unique_ptr<Likelihood> likelihood;
  GlmPath::Fits fits;
};

class GlmFitter {
 public:
  GlmFitter(const Data& data, const Preprocessing& steps, const Family& family,
            const MatrixView& offset, const RidgeRequest& request)
      : data_(data), steps_(steps), family_(family), offset_(offset), request_(request) {}

  Stretch null_model() const { return unpenalised(kNoFold, Likelihood::Form::kNull, 1); }

  double ratio(const Likelihood& likelihood) const {
    return penalty_ratio(request_.units, likelihood.scaling().weight, 0);
  }

  // Sets `lambda` to the default grid.
  std::vector<Stretch> default_path(double least_loss, Vector& lambda) const {
    std::vector<Stretch> stretches(1);
    stretches[0].likelihood = likelihood(kNoFold, choose_form(data_, 1));
    const Likelihood& model = *stretches[0].likelihood;
    GlmPath path(model);
    const Vector shifts = path.default_shifts(request_.grid_size);
    stretches[0].fits = path.solve(shifts, least_loss);
    const double gain = model.scaling().gain;
    lambda = shifts.head(stretches[0].fits.losses.size()) / gain / gain / ratio(model);
    return stretches;
  }

  // The positive penalties, and then any zeros.
  std::vector<Stretch> path(Index fold, const VectorView& lambda) const {
    const Index positive = (lambda.array() > 0).count();
    std::vector<Stretch> stretches;
    if (positive > 0) {
      std::unique_ptr<Likelihood> model =
          likelihood(fold, choose_form(data_, lambda[positive - 1]));
      GlmPath::Fits fits = GlmPath(*model).solve(
          shifts_for(lambda.head(positive), ratio(*model), model->scaling().gain), kWholePath);
      stretches.push_back({std::move(model), std::move(fits)});
    }
    if (positive < lambda.size()) {
      stretches.push_back(
          unpenalised(fold, Likelihood::Form::kUnpenalised, lambda.size() - positive));
    }
    return stretches;
  }

 private:
  std::unique_ptr<Likelihood> likelihood(Index fold, Likelihood::Form form) const {
    return std::make_unique<Likelihood>(data_, steps_, family_, offset_, fold, form);
  }

  Stretch unpenalised(Index fold, Likelihood::Form form, Index copies) const {
    std::unique_ptr<Likelihood> model = likelihood(fold, form);
    GlmPath::Fits fits = GlmPath(*model).solve(Vector::Zero(copies), kWholePath);
    return {std::move(model), std::move(fits)};
  }

  const Data& data_;
  const Preprocessing& steps_;
  const Family& family_;
  const MatrixView& offset_;
  const RidgeRequest& request_;
};

void report(const Data& data, const std::vector<Stretch>& stretches, double saturated,
            Results& results) {
  LinearPath path = stretches[0].likelihood->linear_path(stretches[0].fits.parameters);
  Vector losses = stretches[0].fits.losses;
  if (stretches.size() > 1) {
    const LinearPath last = stretches[1].likelihood->linear_path(stretches[1].fits.parameters);
    const auto append = [](auto& whole, const auto& part, Index rows, Index cols) {
      whole.conservativeResize(whole.rows() + rows, whole.cols() + cols);
      whole.bottomRightCorner(part.rows(), part.cols()) = part;
    };
    append(path.slopes, last.slopes, 0, last.slopes.cols());
    append(path.levels, last.levels, last.levels.size(), 0);
    append(losses, stretches[1].fits.losses, stretches[1].fits.losses.size(), 0);
  }
  results.put_scaling(data, stretches[0].likelihood->scaling());
  results.put_path(data, path);
  results.put("deviances", (2 * (losses.array() - saturated)).matrix());
}

}  // namespace

void fit_glm(const Data& data, const Preprocessing& steps, const std::string& family_name,
             const MatrixView& offset, const RidgeRequest& request, Results& results) {
  const Index q = data.y.cols();
  const std::unique_ptr<Family> family = make_family(family_name, q);
  const GlmFitter fitter(data, steps, *family, offset, request);
  const Stretch null = fitter.null_model();
  const double saturated = null.likelihood->saturated_loss();
  const double null_excess = null.fits.losses[0] - saturated;

  Vector lambda = request.lambda;
  report(data,
         lambda.size() > 0
             ? fitter.path(kNoFold, lambda)
             : fitter.default_path(saturated + (1 - kSaturated) * null_excess, lambda),
         saturated, results);
  results.put("lambda", lambda);
  results.put("penalty_ratio", fitter.ratio(*null.likelihood));
  results.put("null_deviance", 2 * null_excess);

  HoldOut out = results.allocate_hold_out(data, lambda.size() * q, {true, false, false});
  for_each_fold(data, [&](Index fold) {
    Index first = 0;
    for (const Stretch& stretch : fitter.path(fold, lambda)) {
      const Index width = stretch.fits.losses.size() * q;
      HoldOut part{out.predictions.middleCols(first, width), out.fold_errors, out.overall_errors};
      part.score(data, {stretch.likelihood->predictor(stretch.fits.parameters), nullptr, nullptr},
                 fold);
      first += width;
    }
  });
}

}  // namespace pcridge
