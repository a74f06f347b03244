#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "fit/fits.h"
#include "model/glm_path.h"

namespace pcridge {
namespace {

constexpr double kWholePath = -std::numeric_limits<double>::infinity();
// The default grid ends before the deviance falls below this share of the null deviance. Large
// counts can get there on their signal, so it must also be far below the noise's one for each row.
constexpr double kSaturatedShare = 1e-3;
constexpr double kSaturatedPerRow = 0.1;

// Fits of one form to one training set.
struct Stretch {
  std::unique_ptr<Likelihood> likelihood;
  GlmPath::Fits fits;
  Vector shifts;
};

// Reducing wide data to their components pays if it saves more than it costs over a whole path.
bool components_are_cheaper(const Predictors& x) {
  constexpr double kFlopsPerEntry = 6000;
  const Index n = x.rows();
  const double saved = kFlopsPerEntry * (x.stored() * (x.is_sparse() ? 8 : 1) - volume(n, n));
  return saved > volume(n, n, 2 * x.cols() + 20 * n + 5000);
}

// Fits one training set.
class GlmFitter {
 public:
  GlmFitter(const Data& data, const Preprocessing& steps, const Family& family,
            const MatrixView& offset, PenaltyUnits units, Index fold)
      : make_([&, fold](Form form) {
          return std::make_unique<Likelihood>(data, steps, family, offset, fold, form);
        }),
        x_(*data.x) {
    const std::unique_ptr<Likelihood> null = make_(Form::kNull);
    null_ = GlmPath(*null, null->rough_start()).solve(Vector::Zero(1), kWholePath);
    saturated_loss_ = null->saturated_loss();
    ratio_ = penalty_ratio(units, null->scaling().weight, 0);
  }

  double ratio() const { return ratio_; }
  double deviance(double loss) const { return 2 * (loss - saturated_loss_); }
  double null_deviance() const { return deviance(null_.losses[0]); }
  // Of the fits that were reached.
  Vector penalties(const Stretch& stretch) const {
    const double gain = stretch.likelihood->scaling().gain;
    return stretch.shifts.head(stretch.fits.losses.size()) / gain / gain / ratio_;
  }

  // The positive penalties, and then any zeros. An empty `lambda` asks for the default grid.
  std::vector<Stretch> path(const Vector& lambda, Index grid_size) const {
    const Index zeros = (lambda.array() == 0).count();
    std::vector<Stretch> stretches;
    if (lambda.size() == 0 || zeros < lambda.size()) {
      const Form form = components_are_cheaper(x_) ? Form::kComponents : Form::kDirect;
      stretches.push_back(penalised(form, lambda.head(lambda.size() - zeros), grid_size));
    }
    if (zeros > 0) {
      std::unique_ptr<Likelihood> model = make_(Form::kUnpenalised);
      GlmPath::Fits fits = start(*model).solve(Vector::Zero(zeros), kWholePath);
      stretches.push_back({std::move(model), std::move(fits), Vector::Zero(zeros)});
    }
    return stretches;
  }

 private:
  using Form = Likelihood::Form;

  GlmPath start(const Likelihood& model) const {
    return {model, model.with_intercepts(null_.parameters.col(0))};
  }

  Stretch penalised(Form form, const Vector& lambda, Index grid_size) const {
    constexpr double kLargestScores = 2.5e7;
    const bool by_default = lambda.size() == 0;
    std::unique_ptr<Likelihood> model = make_(form);
    GlmPath path = start(*model);
    const double gain = model->scaling().gain;
    const Vector shifts =
        by_default ? path.default_shifts(grid_size) : shifts_for(lambda, ratio_, gain);
    // On orthogonal scores, rounding in strong directions cannot swamp the weak ones.
    if (form == Form::kDirect && path.top_curvature() > kMostCondition * shifts.minCoeff() &&
        volume(x_.rows(), x_.cols()) <= kLargestScores) {
      return penalised(Form::kComponents, lambda, grid_size);
    }
    const double least_deviance = std::min(kSaturatedShare * null_deviance(),
                                           kSaturatedPerRow * volume(model->scaling().count));
    GlmPath::Fits fits =
        path.solve(shifts, by_default ? saturated_loss_ + least_deviance / 2 : kWholePath);
    return {std::move(model), std::move(fits), shifts};
  }

  std::function<std::unique_ptr<Likelihood>(Form)> make_;
  const Predictors& x_;
  GlmPath::Fits null_;
  double saturated_loss_;
  double ratio_;
};

// Returns the penalties.
Vector report(const Data& data, const GlmFitter& fitter, const RidgeRequest& request,
              Results& results) {
  const std::vector<Stretch> stretches = fitter.path(request.lambda, request.grid_size);
  Vector lambda = request.lambda.size() > 0 ? request.lambda : fitter.penalties(stretches[0]);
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
  results.put("deviances", losses.unaryExpr([&](double loss) { return fitter.deviance(loss); }));
  results.put("null_deviance", fitter.null_deviance());
  results.put("penalty_ratio", fitter.ratio());
  results.put("lambda", lambda);
  return lambda;
}

}  // namespace

void fit_glm(const Data& data, const Preprocessing& steps, const std::string& family_name,
             const MatrixView& offset, const RidgeRequest& request, Results& results) {
  const Index q = data.y.cols();
  const std::unique_ptr<Family> family = make_family(family_name, q);
  const GlmFitter fitter(data, steps, *family, offset, request.units, kNoFold);
  const Vector lambda = report(data, fitter, request, results);

  HoldOut out = results.allocate_hold_out(data, lambda.size() * q, {true, false, false});
  out.for_each_fold(data, [&](Index fold) {
    Index first = 0;
    const GlmFitter training(data, steps, *family, offset, request.units, fold);
    for (const Stretch& stretch : training.path(lambda, 0)) {
      const Index width = stretch.fits.losses.size() * q;
      HoldOut part{out.predictions.middleCols(first, width), out.fold_errors, out.overall_errors};
      part.score(data, {stretch.likelihood->predictor(stretch.fits.parameters), nullptr, nullptr},
                 fold);
      first += width;
    }
  });
}

}  // namespace pcridge
