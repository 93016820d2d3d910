// A matrix product of any shape as warp instructions.
#pragma once

#include "device/device.hpp"
#include "model/matrix.hpp"

namespace tessera {

/// Computes `gemm` on `device`, walking k in order, and returns the device's counters.
Counters device_gemm(Device& device, const Gemm& gemm, const Progress& progress = {});

}  // namespace tessera
