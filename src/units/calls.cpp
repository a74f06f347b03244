// Compiled as one, so that Eigen is read and instantiated once for all of them.
#include "bindings.cpp"
#include "bindings/call.cpp"
#include "bindings/convert.cpp"
#include "bindings/families.cpp"
