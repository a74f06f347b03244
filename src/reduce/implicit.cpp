#include "reduce/implicit.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "data/weighted_rows.h"
#include "reduce/primal.h"
#include "solve/krylov_system.h"
#include "solve/preconditioned_system.h"

namespace pcridge {
namespace {

class ImplicitProblem : public PrimalProblem {
 public:
  ImplicitProblem(const Data& source, Scaling applied, Sample sample)
      : PrimalProblem(source, std::move(applied)),
        sample_(std::move(sample)),
        y_(weighted_responses(data, sample_, scaling)) {
    const UnpenalisedSpan span(weighted_columns(data, sample_, scaling, scaling.unpenalised),
                               scaling);
    set_unpenalised(span.slopes, transpose_times(span.basis).transpose(),
                    crossproduct(span.basis, y_));
  }

 protected:
  static constexpr Index kNoResponse = -1;

  Matrix rhs() const { return freed(transpose_times(y_)); }

  // Z'(Z x - y) for response r, or else Z'Z x. The unpenalised columns are fitted to Z x - y before
  // it is multiplied, so that what they take cancels row by row.
  Matrix gradient(const MatrixView& x, Index r) const {
    Matrix slopes = scaled_slopes(x);
    Matrix taken = -product(x_overlap_, x);
    if (r != kNoResponse) taken.colwise() += y_overlap_.col(r);
    assign_rows(product(basis_slopes_, taken), scaling.unpenalised, slopes);
    slopes.array().colwise() *= scaling.multiplier.array();
    const Vector means = crossproduct(slopes, scaling.centre);
    RoundTrip trip = data.x->round_trip(
        sample_.rows, slopes, [&](Index first, MatrixSpan products, const VectorSpan&) {
          const auto weights = sample_.weights.segment(first, products.rows()).array();
          for (Index m = 0; m < products.cols(); ++m) {
            products.col(m) = (products.col(m).array() - means[m]) * weights;
          }
          if (r == kNoResponse) return;
          products.colwise() -=
              (y_.col(r).segment(first, products.rows()).array() * weights.sqrt()).matrix().eval();
        });
    scale_products(scaling, trip.sums, trip.product);
    if (scaling.penalised.size() == data.x->cols()) return std::move(trip.product);
    Matrix result = select_rows(trip.product, scaling.penalised);
    add_product(Transpose::kLeft, -1, x_overlap_,
                crossproduct(basis_slopes_, select_rows(trip.product, scaling.unpenalised)),
                result);
    return result;
  }

 private:
  Matrix transpose_times(const MatrixView& values) const {
    return penalised_products(data, sample_, scaling, values);
  }

  Sample sample_;
  Matrix y_;
};

class LanczosProblem final : public ImplicitProblem {
 public:
  LanczosProblem(const Data& source, Scaling applied, Sample sample, bool last_resort)
      : ImplicitProblem(source, std::move(applied), std::move(sample)) {
    // Evening out the columns of wide data would lead out of the rows' span, and gain nothing.
    const bool uneven =
        scaling.x_unevenness > kUnevenColumns && scaling.penalised.size() < free_rows();
    const Index steps = uneven && !last_resort ? kShortRunSteps : kLongRunSteps;
    pose<KrylovSystem>(
        rhs(), x_overlap_.squaredNorm(),
        [this](const VectorView& v) -> Vector { return gradient(v, kNoResponse); },
        KrylovSystem::Budget{last_resort ? kMostImplicitSteps : steps, kImplicitCapacity, steps,
                             scaling.penalised.size() / 2, last_resort},
        select_rows(scaling.noise, scaling.penalised));
  }
};

Vector diagonal_of(const Scaling& scaling) {
  return with_floor(select_rows(scaling.norms, scaling.penalised).cwiseAbs2(), scaling.free_rows());
}

class PreconditionedProblem final : public ImplicitProblem {
 public:
  PreconditionedProblem(const Data& source, Scaling applied, Sample sample,
                        std::unique_ptr<ShiftedInverse> inverse)
      : ImplicitProblem(source, std::move(applied), std::move(sample)) {
    PreconditionedSystem::Rows rows{
        [this](const MatrixView& x) { return gradient(x, kNoResponse); },
        [this](const MatrixView& x, Index r) -> Matrix { return -gradient(x, r); },
        diagonal_of(scaling), y_squares_};
    pose<PreconditionedSystem>(rhs(), x_overlap_.squaredNorm(), std::move(rows),
                               std::move(inverse));
  }

  // Nearly collinear columns have huge slopes, beside which y'y would be lost.
  std::optional<Vector> residual_squares(const MatrixView& /*solution*/,
                                         const VectorView& /*shifts*/) const override {
    return std::nullopt;
  }
};

}  // namespace

std::unique_ptr<Problem> lanczos_problem(const Data& data, Scaling scaling, Sample sample,
                                         bool last_resort) {
  return std::make_unique<LanczosProblem>(data, std::move(scaling), std::move(sample), last_resort);
}

std::unique_ptr<Problem> diagonal_problem(const Data& data, Scaling scaling, Sample sample) {
  auto inverse = std::make_unique<DiagonalInverse>(diagonal_of(scaling));
  return std::make_unique<PreconditionedProblem>(data, std::move(scaling), std::move(sample),
                                                 std::move(inverse));
}

// It factorises Z as it is before centring. That, and each unpenalised column, is a change of rank
// one, which costs the iteration a step.
std::unique_ptr<Problem> cholesky_problem(const Data& data, Scaling scaling, Sample sample) {
  if (data.x->stored() > kMostFactorEntries) return nullptr;
  Indices places = Indices::Constant(data.x->cols(), -1);
  for (int k = 0; k < scaling.penalised.size(); ++k) places[scaling.penalised[k]] = k;
  std::vector<Entry> entries;
  data.x->for_each_stored(sample.rows, [&](Index i, Index j, double value) {
    if (places[j] < 0) return;
    entries.push_back({static_cast<int>(i), places[j],
                       std::sqrt(sample.weights[i]) * value * scaling.multiplier[j]});
  });
  std::unique_ptr<ShiftedInverse> inverse =
      cholesky_inverse(sample.rows.size(), scaling.penalised.size(), entries);
  if (!inverse) return nullptr;
  return std::make_unique<PreconditionedProblem>(data, std::move(scaling), std::move(sample),
                                                 std::move(inverse));
}

}  // namespace pcridge
