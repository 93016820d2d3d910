#include "warp/fixtures.hpp"

#include "Vsubcore_small.h"
#include "sim/rtl_device.hpp"

namespace tessera {

std::unique_ptr<Device> simulate_small_subcore(const SimOptions& options) {
  constexpr Geometry kSmall{.cores = 1, .warps = 2, .registers = 32};
  return std::make_unique<RtlDevice<Vsubcore_small, kSmall>>(options);
}

}  // namespace tessera
