#include "warp/fixtures.hpp"

#include "Vsubcore_serial.h"
#include "Vsubcore_small.h"
#include "sim/rtl_device.hpp"

namespace tessera {

std::unique_ptr<Device> simulate_small_subcore(const SimOptions& options) {
  constexpr Geometry kSmall{.cores = 1, .warps = 2, .registers = 32};
  return std::make_unique<RtlDevice<Vsubcore_small, kSmall>>(options);
}

std::unique_ptr<Device> simulate_serial_subcore(const SimOptions& options) {
  constexpr Geometry kSerial{.cores = 2, .warps = 2, .registers = 32};
  return std::make_unique<RtlDevice<Vsubcore_serial, kSerial>>(options);
}

}  // namespace tessera
