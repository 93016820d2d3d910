#include "sim/dot_unit.hpp"

#include <Vdot_ampere.h>
#include <Vdot_hopper.h>
#include <Vdot_volta.h>

#include "sim/dot_driver.hpp"

namespace tessera {
namespace {

template <class Model, Arch kArch>
std::unique_ptr<DotUnit> traceable(const SimOptions& options) {
  return std::make_unique<DotDriver<Model, kArch, true>>(options);
}

}  // namespace

std::unique_ptr<DotUnit> simulate_dot_unit(Arch arch, const SimOptions& options) {
  if (arch == Arch::ampere) return traceable<Vdot_ampere, Arch::ampere>(options);
  if (arch == Arch::hopper) return traceable<Vdot_hopper, Arch::hopper>(options);
  return traceable<Vdot_volta, Arch::volta>(options);
}

}  // namespace tessera
