#include <array>
#include <cmath>

#include "model/dot.hpp"
#include "sim/dot_unit.hpp"
#include "support/catch.hpp"

namespace tessera {
namespace {

// Half of the smallest FP16 is a tie, which rounds to zero. Any second term that survives the
// alignment breaks the tie, so the smallest one that does shows where the floor is.
TEST_CASE("the floor decides which term breaks the smallest tie") {
  const Arch arch = GENERATE(Arch::volta, Arch::ampere, Arch::hopper);
  const auto unit = simulate_dot_unit(arch);
  const auto power = [](int exponent) { return to_half(std::ldexp(1, exponent)); };
  for (int exponent = -48; exponent <= -36; ++exponent) {
    CAPTURE(name(arch), exponent);
    const std::array a{power(-12), power(-24)};
    const std::array b{power(-13), power(exponent + 24)};
    const std::array jobs{DotJob{a, b, {Format::fp16, 0}, Format::fp16}};
    const bool survives = exponent >= info(arch).floor - info(arch).fraction_bits;
    CHECK(unit->run(jobs)[0].bits == (survives ? 1U : 0U));
  }
}

}  // namespace
}  // namespace tessera
