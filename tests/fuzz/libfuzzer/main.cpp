// libFuzzer's entry point, for the target that $TESSERA_FUZZ_TARGET names.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "fuzz/targets.hpp"

namespace {

const tessera::FuzzTarget& chosen_target() {
  const char* name = std::getenv("TESSERA_FUZZ_TARGET");
  for (const tessera::FuzzTarget& target : tessera::fuzz_targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  throw std::invalid_argument("TESSERA_FUZZ_TARGET must name a folder of tests/fuzz/seeds");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const tessera::FuzzTarget& target = chosen_target();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
