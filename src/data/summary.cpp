#include "data/summary.h"

#include <algorithm>
#include <cmath>

#include "linalg/householder.h"
#include "linalg/products.h"
#include "runtime/runtime.h"

namespace pcridge {
namespace {

// Writes the weighted, centred rows of [X y] into all but the last row of `block`. That row gets
// the gap to the running mean, which makes C'C grow or shrink by exactly block' block (Chan's
// update), and the running weight and mean move on. `sign` is 1 to add rows and -1 to remove them.
void centre_block(const Data& data, const IndexView& rows, double sign, Summary& summary,
                  MatrixSpan block) {
  const Index count = rows.size();
  const Vector weights = select_rows(data.weights, rows);
  const double weight = weights.sum();
  if (weight == 0) {
    block.setZero();
    return;
  }
  data.x->gather(rows, 0, block.topLeftCorner(count, data.x->cols()));
  block.topRightCorner(count, data.y.cols()) = select_rows(data.y, rows);

  const double before = summary.weight;
  summary.weight += sign * weight;
  const double gap_weight = std::sqrt(before * weight / summary.weight);
  const Vector roots = weights.cwiseSqrt();
  const Vector sums = crossproduct(block.topRows(count), weights);
  for (Index j = 0; j < block.cols(); ++j) {
    const double mean = sums[j] / weight;
    block.col(j).head(count) = (block.col(j).head(count).array() - mean) * roots.array();
    block(count, j) = gap_weight * (mean - summary.mean[j]);
    summary.mean[j] += sign * weight / summary.weight * (mean - summary.mean[j]);
  }
}

void update(const Data& data, const IndexView& rows, double sign, Summary& summary) {
  const Index columns = summary.mean.size();
  // Equal blocks, none much smaller than it pays to be.
  const Index blocks = std::max<Index>(
      (2 * rows.size() / rows_per_block(summary.form, summary.leading()) + 1) / 2, 1);
  const Index height = (rows.size() + blocks - 1) / blocks;
  require_memory(volume(2, height, columns), "a block of rows");
  Matrix block(whole_chunks(height + 1), columns);
  for (Index first = 0; first < rows.size(); first += height) {
    checkpoint();
    const Index size = std::min(height, rows.size() - first);
    centre_block(data, rows.segment(first, size), sign, summary, block.topRows(size + 1));
    summary.absorb(block.topRows(size + 1), sign);
  }
}

}  // namespace

// Each block also pays for one pass over the scatter, or for factorising it again.
Index rows_per_block(SummaryForm form, Index leading) {
  return std::max(kBlockRows, form == SummaryForm::kTriangle ? 6 * leading : leading / 2);
}

Summary Summary::empty(SummaryForm form, Index columns, Index leading) {
  return {
      form, 0, Vector::Zero(columns),
      form == SummaryForm::kTriangle ? Matrix::Zero(0, columns) : Matrix::Zero(columns, leading),
      Vector::Zero(columns - leading)};
}

void Summary::absorb(const MatrixView& rows, double sign) {
  const Index others = rest.size();
  if (form == SummaryForm::kCrossProducts) {
    add_gram(Transpose::kLeft, sign, rows.leftCols(leading()), scatter.topRows(leading()));
    add_product(Transpose::kLeft, sign, rows.rightCols(others), rows.leftCols(leading()),
                scatter.bottomRows(others));
    rest += sign * rows.rightCols(others).colwise().squaredNorm().transpose();
    return;
  }
  Matrix stacked(scatter.rows() + rows.rows(), rows.cols());
  stacked.topRows(scatter.rows()) = scatter;
  stacked.bottomRows(rows.rows()) = rows;
  const Vector tau = triangularize(stacked.leftCols(leading()));
  apply_reflectors(stacked.leftCols(tau.size()), tau, Direction::kInverse,
                   stacked.rightCols(others));
  scatter = stacked.topRows(tau.size()).triangularView<Eigen::Upper>();
  rest += stacked.bottomRightCorner(stacked.rows() - tau.size(), others)
              .colwise()
              .squaredNorm()
              .transpose();
}

void Summary::add_rows(const Data& data, const IndexView& rows) { update(data, rows, 1, *this); }

void Summary::merge(const Summary& other) {
  if (other.weight == 0) return;
  const double share = other.weight / (weight + other.weight);
  const Vector gap = std::sqrt(weight * share) * (other.mean - mean);
  if (form == SummaryForm::kCrossProducts) {
    for (Index j = 0, below = mean.size(); j < leading(); ++j, --below) {
      scatter.col(j).tail(below) += other.scatter.col(j).tail(below) + gap[j] * gap.tail(below);
    }
    rest += gap.tail(rest.size()).cwiseAbs2();
  } else {
    Matrix rows(other.scatter.rows() + 1, mean.size());
    rows.topRows(other.scatter.rows()) = other.scatter;
    rows.bottomRows(1) = gap.transpose();
    absorb(rows);
  }
  rest += other.rest;
  mean += share * (other.mean - mean);
  weight += other.weight;
}

bool Summary::remove_rows(const Data& data, const IndexView& rows) {
  if (select_rows(data.weights, rows).sum() > (1 - kLeastRemainingScatter) * weight) return false;
  const Vector before = squares();
  update(data, rows, -1, *this);
  return (squares().array() >= kLeastRemainingScatter * before.array()).all();
}

Vector Summary::squares() const {
  Vector squares = Vector::Zero(mean.size());
  if (form == SummaryForm::kCrossProducts) {
    squares.head(leading()) = scatter.diagonal();
  } else {
    squares = scatter.colwise().squaredNorm();
  }
  squares.tail(rest.size()) += rest;
  return squares;
}

std::optional<Vector> Summary::squared_errors(const LinearPath& path) const {
  const Matrix& slopes = path.slopes;
  const Index p = slopes.rows();
  const Index q = mean.size() - p;
  const Vector bias = crossproduct(slopes, mean.head(p)) + path.intercepts -
                      mean.tail(q).replicate(slopes.cols() / q, 1);
  Vector errors = weight * bias.cwiseAbs2();
  if (form == SummaryForm::kTriangle) {
    const Matrix fitted = product(scatter.leftCols(p), slopes);
    for (Index m = 0; m < errors.size(); ++m) {
      errors[m] += (fitted.col(m) - scatter.col(p + m % q)).squaredNorm() + rest[m % q];
    }
    return errors;
  }
  Matrix symmetric = scatter.topLeftCorner(p, p);
  mirror_lower_triangle(symmetric);
  const Matrix images = product(symmetric, slopes);
  const Matrix with_y = scatter.bottomLeftCorner(q, p).transpose();
  const Vector all = squares();
  for (Index m = 0; m < errors.size(); ++m) {
    const double y_squares = all[p + m % q];
    errors[m] += y_squares + slopes.col(m).dot(images.col(m) - 2 * with_y.col(m % q));
    const double terms = y_squares + slopes.col(m).cwiseAbs2().dot(all.head(p));
    if (errors[m] < kLeastErrorShare * terms) return std::nullopt;
  }
  return errors;
}

}  // namespace pcridge
