#include "likelihood/preconditioner.h"

#include <algorithm>

#include "linalg/products.h"
#include "runtime/runtime.h"
#include "solve/shifted_inverse.h"

namespace pcridge {
namespace {

Index dimensions_per_block(const Likelihood& likelihood, bool joint) {
  return joint ? likelihood.loss().dimension() : 1;
}

Index block_count(const Likelihood& likelihood, bool joint) {
  return joint ? 1 : likelihood.loss().family().contrasts().cols();
}

// Cross-products give a whole block for the price of a quarter of its columns.
double whole_share(const Likelihood& likelihood, bool joint) {
  return joint || likelihood.basis().columns().is_sparse() ? 1 : kGramShare;
}

// Half the price of the whole block or more might as well be all of it, which is exact. An
// approximation must cost no more to apply than a pass over the data.
HessianShape affordable(const Likelihood& likelihood, bool joint, Index wanted) {
  const Index size = likelihood.basis().penalised_count() * dimensions_per_block(likelihood, joint);
  const double held = volume(size, block_count(likelihood, joint));
  if (volume(2, wanted) >= whole_share(likelihood, joint) * volume(size) &&
      held * volume(size) <= kMostHessianDoubles) {
    return {joint, size};
  }
  const double doubles = std::min(kMostHessianDoubles, volume(likelihood.basis().columns().stored(),
                                                              block_count(likelihood, joint)));
  return {joint, std::min({wanted, size / 2,
                           std::max(kFirstHessianRank, static_cast<Index>(doubles / held))})};
}

struct ColumnSizes {
  Vector sizes;
  double least_shift;  // That they suit.
};

// The norms of the columns, under the rows' curvatures. Dividing by them leads out of the span of
// wide data's rows, to where the shift is the only curvature. So only the largest are evened out,
// and none if the shift is far too little.
ColumnSizes column_sizes(const Likelihood& likelihood, const VectorView& curvatures, double shift) {
  const IndexView rows = likelihood.loss().sample().rows;
  const Basis& basis = likelihood.basis();
  const Vector weights = curvatures.cwiseMax(1 / kLargestSquarable);
  // A column may be constant in these rows, or in those of them that still have any curvature.
  const double least = kLeastColumnCurvature * weights.sum() / likelihood.weight();
  Vector squares = basis.gram_diagonal(rows, weights)
                       .cwiseMax(least * basis.penalised_norms().cwiseAbs2())
                       .cwiseMax(kLeastInvertible);
  if (squares.size() < rows.size()) return {squares.cwiseSqrt(), 0};
  squares = with_floor(squares, static_cast<Index>(kEvenedPerRow * volume(rows.size())));
  const double least_shift = squares.minCoeff() / kMostOverShift;
  if (shift >= least_shift) return {squares.cwiseSqrt(), least_shift};
  return {Vector::Constant(squares.size(), std::sqrt(squares.mean())), 0};
}

}  // namespace

// Only a joint Hessian shows every direction that might separate the classes.
HessianShape HessianShape::first(const Likelihood& likelihood) {
  const bool joint = likelihood.loss().couples_rows() ||
                     (likelihood.loss().dimension() > 1 &&
                      (likelihood.basis().can_separate() || likelihood.size() <= kLargestJoint ||
                       likelihood.size() == likelihood.free_size()));
  return affordable(likelihood, joint, kFirstHessianRank);
}

HessianShape HessianShape::larger(const Likelihood& likelihood) const {
  const HessianShape next = affordable(likelihood, joint, 2 * rank);
  const Index all = likelihood.size() - likelihood.free_size();
  if (next.rank > rank) return next;
  return likelihood.loss().dimension() > 1 && volume(all, all) <= kMostHessianDoubles
             ? HessianShape{true, all}
             : *this;
}

double HessianShape::cost(const Likelihood& likelihood) const {
  const Index each = dimensions_per_block(likelihood, joint);
  const Index f = likelihood.basis().free_count() * each;
  const Index m = likelihood.basis().penalised_count() * each;
  const double decomposing =
      volume(6, rank, rank, f + m + 2 * rank + 1000) + volume(24, f, f, f + 1000);
  return volume(rank + f) * (rank == m ? whole_share(likelihood, joint) : 1) / 2 +
         volume(block_count(likelihood, joint), decomposing) / likelihood.flops_per_gradient();
}

Preconditioner::Preconditioner(const Likelihood& likelihood, const VectorView& parameters,
                               HessianShape shape, double shift)
    : weight_(likelihood.loss().sample().weights.sum()),
      point_(parameters),
      shape_(shape),
      free_(likelihood.basis().free_count()),
      contrasts_(likelihood.loss().family().contrasts()),
      blocks_(block_count(likelihood, shape.joint)) {
  const Basis& basis = likelihood.basis();
  const IndexView rows = likelihood.loss().sample().rows;
  const Index d = likelihood.loss().dimension();
  const Index size = likelihood.size();
  const auto count = static_cast<Index>(blocks_.size());
  require_memory(volume(8, size, likelihood.free_size() + shape.rank),
                 "the curvature of the likelihood");
  const Matrix curvatures =
      likelihood.loss().row_curvatures(basis.columns(), basis.to_fits(parameters, d));
  const BlockOperator joint_times = [&](const MatrixView& directions) {
    return likelihood.hessian_times(parameters, directions);
  };
  const Index each = dimensions_per_block(likelihood, shape.joint);
  Vector least_shifts = Vector::Zero(count);
  parallel_for(count, shape.cost(likelihood) * likelihood.flops_per_gradient(), [&](Index k) {
    const Vector weights =
        shape.joint ? Vector(curvatures.rowwise().mean()) : Vector(curvatures.col(k));
    if (shape.rank == basis.penalised_count() * each) {
      blocks_[k] = {
          shape.joint ? joint_times(Matrix::Identity(size, size)) : basis.gram(rows, weights),
          free_ * each};
      return;
    }
    const BlockOperator own_times = [&](const MatrixView& directions) {
      return basis.gram_times(rows, weights, directions);
    };
    const ColumnSizes columns = column_sizes(likelihood, weights, shift);
    least_shifts[k] = columns.least_shift;
    blocks_[k] = {shape.joint ? joint_times : own_times, free_ * each,
                  columns.sizes.replicate(each, 1), shape.rank};
  });
  least_shift_ = least_shifts.maxCoeff();
  for (const HessianBlock& block : blocks_) {
    top_ = std::max(top_, block.top_curvature());
    omitted_ = std::max(omitted_, block.omitted_curvature());
  }
}

// Each search's gradient goes from contrasts to classes, and its steps come back.
void Preconditioner::solve(MatrixSpan gradients, const VectorView& shifts) const {
  if (!is_by_class()) return blocks_[0].solve(gradients, shifts);
  const Index d = contrasts_.rows();
  const Index classes = contrasts_.cols();
  const Index size = gradients.rows() / d;
  const Index m = size - free_;
  const double flops = volume(2, classes, gradients.size());
  // Column b holds that search's classes, one after another.
  Matrix by_class = Matrix::Zero(size * classes, shifts.size());
  const auto convert = [&](bool to_classes) {
    parallel_for(shifts.size(), flops, [&](Index b) {
      auto own = Matrix::Map(by_class.col(b).data(), size, classes);
      auto free = Matrix::Map(gradients.col(b).data(), free_, d);
      auto penalised = Matrix::Map(gradients.col(b).data() + free.size(), m, d);
      if (to_classes) {
        add_product(Transpose::kNeither, 1, free, contrasts_, own.topRows(free_));
        add_product(Transpose::kNeither, 1, penalised, contrasts_, own.bottomRows(m));
        return;
      }
      gradients.col(b).setZero();
      add_product(Transpose::kRight, 1, own.topRows(free_), contrasts_, free);
      add_product(Transpose::kRight, 1, own.bottomRows(m), contrasts_, penalised);
    });
  };
  convert(true);
  parallel_for(classes, doubles() * (kFlopsPerRead + volume(4, shifts.size())),
               [&](Index k) { blocks_[k].solve(by_class.middleRows(k * size, size), shifts); });
  convert(false);
}

}  // namespace pcridge
