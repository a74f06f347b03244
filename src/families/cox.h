#pragma once

#include <memory>

#include "likelihood/family.h"

namespace pcridge {

// Cox's partial likelihood. y is the status, and the data's `times` have the rest. Tied deaths
// follow Efron's rule, or else Breslow's. As in glmnet, held-out rows are judged by Breslow's.
std::unique_ptr<Family> cox_family(bool efron);

// Breslow's deviance at each column of `links`, for rows of positive weight.
Vector cox_deviances(const MatrixView& times, const VectorView& status, const VectorView& weights,
                     const MatrixView& links);

}  // namespace pcridge
