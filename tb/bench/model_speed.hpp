// The speed of the model backend, and of the BLAS that it is compared with.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tessera {

struct Speed {
  std::string label;
  double macs_per_second;
};

/// OpenBLAS's sgemm on one thread at 1024x1024x1024, or nothing if OpenBLAS is not installed.
std::optional<double> sgemm_speed();

/// The first is the main case: 1024x1024x1024, Volta, FP16 into FP32, one thread, the fastest
/// path, normally distributed values. Each other label says what differs. Takes about 25 seconds.
std::vector<Speed> model_speeds();

}  // namespace tessera
