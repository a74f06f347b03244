// Compiled as one, so that Eigen is read and instantiated once for all of them.
#include "bind_fits.cpp"
#include "bind_rows.cpp"
#include "bind_runtime.cpp"
#include "bind_tuning.cpp"
#include "bindings/call.cpp"
#include "bindings/convert.cpp"
#include "bindings/families.cpp"
