#include "families/foreign.h"

#include <utility>

namespace pcridge {
namespace {

class Foreign final : public RowFamily {
 public:
  explicit Foreign(ForeignGlm functions) : functions_(std::move(functions)) {}

  double differentiate(const MatrixView& y, const VectorView& weights,
                       MatrixSpan eta) const override {
    const Matrix found = functions_.differentiate(y.col(0), eta.col(0));
    if (!found.allFinite()) return without_mean(eta);
    eta.col(0) = weights.cwiseProduct(found.col(1));
    return weights.dot(found.col(0));
  }

  void curve(const MatrixView& y, const VectorView& weights, const MatrixView& eta,
             MatrixSpan changes) const override {
    changes.array().colwise() *=
        Array(weights.cwiseProduct(functions_.curvatures(y.col(0), eta.col(0))));
  }

  void to_means(MatrixSpan links) const override { links.col(0) = functions_.means(links.col(0)); }

  Vector deviances(const MatrixView& y, const MatrixView& means) const override {
    return functions_.deviances(y.col(0), means.col(0));
  }

  Vector starting_intercepts(const MatrixView& y, const VectorView& weights,
                             const MatrixView& offset) const override {
    return functions_.link(weighted_mean(y, weights)).head(1).array() -
           weighted_mean(offset, weights);
  }

  bool has_classes() const override { return functions_.has_classes; }
  bool has_boundary() const override { return true; }
  double link_scale(const MatrixView& y, const VectorView& weights) const override {
    return functions_.link(weighted_mean(y, weights))[1];
  }

 private:
  ForeignGlm functions_;
};

}  // namespace

std::unique_ptr<RowFamily> foreign_family(ForeignGlm functions) {
  return std::make_unique<Foreign>(std::move(functions));
}

}  // namespace pcridge
