#pragma once

#include <memory>

#include "data/summary.h"
#include "reduce/problem.h"

// The routes whose coordinates are the slopes on Z themselves.

namespace pcridge {

std::unique_ptr<Problem> implicit_problem(const Data& data, Scaling scaling, Sample sample);
// Null if the unpenalised columns are too nearly collinear for cross-products.
std::unique_ptr<Problem> cross_product_problem(const Data& data, Scaling scaling, Summary summary,
                                               bool iterate);
std::unique_ptr<Problem> orthogonal_problem(const Data& data, Scaling scaling,
                                            const Summary& triangle);
std::unique_ptr<Problem> orthogonal_problem(const Data& data, Scaling scaling,
                                            const Sample& sample);

}  // namespace pcridge
