#include "sim/dot_unit.hpp"

#include <Vdot_ampere.h>
#include <Vdot_hopper.h>
#include <Vdot_traced.h>
#include <Vdot_volta.h>

#include "sim/dot_driver.hpp"

namespace tessera {

std::unique_ptr<DotUnit> simulate_dot_unit(Arch arch, const SimOptions& options) {
  if (!options.trace.file.empty()) {
    if (arch != Arch::volta) throw Error("only the volta dot unit can be traced");
    return std::make_unique<DotDriver<Vdot_traced, Arch::volta, true>>(options);
  }
  if (arch == Arch::ampere) return std::make_unique<DotDriver<Vdot_ampere, Arch::ampere>>(options);
  if (arch == Arch::hopper) return std::make_unique<DotDriver<Vdot_hopper, Arch::hopper>>(options);
  return std::make_unique<DotDriver<Vdot_volta, Arch::volta>>(options);
}

}  // namespace tessera
