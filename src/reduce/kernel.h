#pragma once

#include <memory>

#include "reduce/problem.h"

namespace pcridge {

// The inner products of all rows of the data, over the penalised columns. They are taken about the
// frame's origin, so they serve every training set that has the same multipliers.
Matrix row_kernel(const Data& data, const Scaling& scaling, const IndexView& columns);

// The routes for wide data, whose coordinates weight the training rows: slopes = Z' solution.
std::unique_ptr<Problem> kernel_problem(const Data& data, Scaling scaling, Sample sample,
                                        std::shared_ptr<const Matrix> kernel, bool iterate);
std::unique_ptr<Problem> implicit_kernel_problem(const Data& data, Scaling scaling, Sample sample);

}  // namespace pcridge
