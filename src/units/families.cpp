// Compiled as one, so that Eigen is read and instantiated once for all of them.
#include "bounded/bounded_path.cpp"
#include "bounded/box.cpp"
#include "bounded/curvature.cpp"
#include "families/canonical.cpp"
#include "families/cox.cpp"
#include "families/glm.cpp"
#include "families/risk_sets.cpp"
#include "families/row_family.cpp"
