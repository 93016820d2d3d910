#include "sim/devices.hpp"

namespace tessera {

std::unique_ptr<Device> simulate_subcore(const SimOptions&) { throw Error("no sub-core is built"); }
std::unique_ptr<Device> simulate_sm(const SimOptions&) { throw Error("no SM is built"); }

}  // namespace tessera
