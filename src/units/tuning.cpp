// Compiled as one, so that Eigen is read and instantiated once for all of them.
#include "tuning/block_kernels.cpp"
#include "tuning/blocks.cpp"
#include "tuning/eigenbasis.cpp"
#include "tuning/held_out_squares.cpp"
#include "tuning/likelihood_blocks.cpp"
#include "tuning/linear_blocks.cpp"
#include "tuning/response_errors.cpp"
#include "tuning/responses.cpp"
