#include "sim/devices.hpp"

#include "Vsm.h"
#include "Vsubcore.h"
#include "Vsubcore_traced.h"
#include "sim/rtl_device.hpp"

namespace tessera {

std::unique_ptr<Device> simulate_subcore(const SimOptions& options) {
  if (options.trace.file.empty()) return std::make_unique<RtlDevice<Vsubcore, Geometry{}>>(options);
  return std::make_unique<RtlDevice<Vsubcore_traced, Geometry{}, true>>(options);
}

std::unique_ptr<Device> simulate_sm(const SimOptions& options) {
  return std::make_unique<RtlDevice<Vsm, Geometry{.subcores = 4}, true>>(options);
}

}  // namespace tessera
