#include "model/formats.hpp"

#include <bit>
#include <cmath>

#include "model/stimulus.hpp"
#include "support/catch.hpp"

using namespace tessera;

namespace {

constexpr std::uint32_t kLargestHalf = 0x7bff;

// From the standard's definition, not from unpack().
double half_value(std::uint32_t magnitude) {
  const int exponent = static_cast<int>(magnitude >> 10);
  const double fraction = (magnitude & 0x3ff) / 1024.0;
  return exponent == 0 ? std::ldexp(fraction, -14) : std::ldexp(1 + fraction, exponent - 15);
}

}  // namespace

TEST_CASE("every FP16 has its value, and survives a trip through FP32") {
  int wrong = 0;
  for (std::uint32_t bits = 0; bits <= 0xffff; ++bits) {
    const Scalar half{Format::fp16, bits};
    const std::uint32_t magnitude = bits & 0x7fff;
    const Scalar wide = convert(half, Format::fp32);
    if (magnitude > 0x7c00) {
      wrong += wide.bits != 0x7fffffff || convert(wide, Format::fp16).bits != 0x7fff;
      continue;
    }
    const double size = magnitude == 0x7c00 ? HUGE_VAL : half_value(magnitude);
    const auto expected = static_cast<float>(bits == magnitude ? size : -size);
    wrong += to_double(half) != expected || wide.bits != std::bit_cast<std::uint32_t>(expected);
    wrong += convert(wide, Format::fp16) != half;
  }
  CHECK(wrong == 0);
}

TEST_CASE("every FP16 tie rounds to even, and its neighbours to the nearest") {
  int wrong = 0;
  for (std::uint32_t low = 0; low <= kLargestHalf; ++low) {
    const double tie = (half_value(low) + half_value(low + 1)) / 2;
    wrong += to_half(tie).bits != low + low % 2;
    wrong += to_half(std::nextafter(tie, 0)).bits != low;
    wrong += to_half(-std::nextafter(tie, HUGE_VAL)).bits != (0x8000 | (low + 1));
  }
  CHECK(wrong == 0);
}

TEST_CASE("doubles round to FP32 as the processor rounds them") {
  Stimulus stimulus(1);
  int wrong = 0;
  for (int i = 0; i < 200'000; ++i) {
    const double fraction = stimulus.bits() >> stimulus.below(12);
    const double value = std::ldexp(i % 2 == 0 ? fraction : -fraction, stimulus.between(-190, 110));
    const auto expected = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    wrong += from_double(value, Format::fp32).bits != expected;
  }
  CHECK(wrong == 0);
}

TEST_CASE("names parse back, and a wrong one lists the right ones") {
  CHECK(parse_format(name(Format::fp16)) == Format::fp16);
  CHECK(parse_arch(name(Arch::hopper)) == Arch::hopper);
  CHECK(parse_backend(name(Backend::rtl_sm)) == Backend::rtl_sm);
  CHECK_THROWS_WITH(parse_arch("pascal"), ContainsSubstring("volta, ampere, hopper"));
}
