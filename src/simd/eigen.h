#pragma once

// Eigen's own warnings would otherwise fill the log of every install.
#pragma GCC system_header

#include <Eigen/Core>
#include <Eigen/Householder>
