#pragma once

#include <memory>

#include "reduce/problem.h"

// The routes that form Z'Z, or a factor of it.

namespace pcridge {

// Null if the unpenalised columns are too nearly collinear for cross-products.
std::unique_ptr<Problem> cross_product_problem(const Data& data, Scaling scaling, Summary summary,
                                               bool iterate);
std::unique_ptr<Problem> orthogonal_problem(const Data& data, Scaling scaling,
                                            const Summary& triangle);
std::unique_ptr<Problem> orthogonal_problem(const Data& data, Scaling scaling,
                                            const Sample& sample);

}  // namespace pcridge
