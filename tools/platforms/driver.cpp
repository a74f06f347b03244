// Real fits by the core alone, without R. It prints a name and then numbers for each, on the widest
// vector instructions allowed by its argument.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <vector>

#include "families/canonical.h"
#include "fit/fits.h"
#include "linalg/lanczos.h"
#include "runtime/machine.h"
#include "runtime/runtime.h"
#include "simd/loops.h"

namespace pcridge {
namespace {

class OwnStorage final : public Storage {
 public:
  Stored allocate(Index rows, Index cols) override {
    return {held_.emplace_back(rows, cols).data(), rows, cols};
  }

 private:
  std::deque<Matrix> held_;
};

void print(const char* name, const MatrixView& values) {
  std::printf("%s", name);
  for (Index i = 0; i < values.size(); i += values.size() / 200 + 1) {
    std::printf(" %.17g", values(i % values.rows(), i / values.rows()));
  }
  std::printf("\n");
}

// `x` is seen through `predictors`, and `folds` may be as many as its rows.
void fit_all(const std::shared_ptr<const Predictors>& predictors, const Matrix& x, int folds) {
  const Index n = x.rows();
  const Vector y = x.leftCols(5).rowwise().sum() + probe_matrix(n, 1, 2);
  const Indices labels = index_range(n).unaryExpr([&](int i) { return i % folds + 1; });
  const Resampling validation{{{labels, {}, true, true, true, false}}, [](const Scores& scores) {
                                print("held-out", scores.predictions->values());
                              }};
  const Preprocessing steps{true, Divisor::kPopulation, Vector::Ones(x.cols())};
  const RidgeRequest request{Eigen::Vector3d(30, 1, 0.05), 0, volume(n), PenaltyUnits::kPerWeight,
                             false};
  OwnStorage storage;

  const Data numbers(predictors, y, Vector::Ones(n), labels, true);
  Reducer for_ridge(numbers, steps);
  print("ridge", fit_ridge(for_ridge, request, validation, storage).slopes.values());
  Reducer for_pcr(numbers, steps);
  print("pcr", fit_pcr(for_pcr, 4, validation, storage).coefficients.values());

  Data classes(predictors, (y.array() > y.mean()).cast<double>().matrix(), Vector::Ones(n),
               Indices(), false);
  classes.offset = Matrix::Zero(n, 1);
  Reducer for_classes(classes, steps);
  print("binomial",
        fit_ridge(for_classes, *binomial_family(), request, {}, storage).slopes.values());
}

void fit_dense(const Matrix& x, int folds) {
  const DenseColumns columns = DenseColumns::of(x);
  fit_all(view(columns, survey(columns, true)), x, folds);
}

void fit_integers(const Eigen::MatrixXi& x) {
  DenseColumns columns{x.rows(), {}};
  for (Index j = 0; j < x.cols(); ++j) columns.columns.emplace_back(x.col(j).data());
  fit_all(view(columns, survey(columns, true)), x.cast<double>(), 5);
}

void fit_sparse(const Matrix& x) {
  std::vector<int> starts{0};
  std::vector<int> rows;
  std::vector<double> values;
  for (Index j = 0; j < x.cols(); ++j) {
    for (int i = 0; i < x.rows(); ++i) {
      if (x(i, j) == 0) continue;
      rows.push_back(i);
      values.push_back(x(i, j));
    }
    starts.push_back(static_cast<int>(rows.size()));
  }
  const SparseColumns columns{x.rows(), x.cols(), starts.data(), rows.data(), values.data()};
  fit_all(view(columns, survey(columns, true)), x, 3);
}

// Neighbouring columns correlate.
Matrix chain(Index rows, Index cols) {
  Matrix x = probe_matrix(rows, cols, 1);
  for (Index j = 1; j < cols; ++j) x.col(j) += 0.8 * x.col(j - 1);
  return x;
}

}  // namespace
}  // namespace pcridge

int main(int /*count*/, char** arguments) {
  using namespace pcridge;
  const Runtime runtime({[] { return allowed_threads(2); }, physical_memory_bytes(),
                         std::atoi(arguments[1]), [](double /*done*/) {}, nullptr});
  print("memory", Vector::Constant(1, std::round(std::log2(physical_memory_bytes()))));
  print("wide-loops", Vector::Constant(1, &loops() == &baseline_loops() ? 0 : 1));
  fit_dense(chain(3001, 61), 5);
  fit_dense(chain(301, 300), 3);
  fit_dense(chain(151, 2001), 10);
  fit_dense(chain(130, 17), 130);
  fit_integers((4 * chain(403, 33)).cast<int>());
  const Matrix draws = probe_matrix(700, 2500, 3);
  fit_sparse((draws.array() > 0.96).select(draws, 0));
}
