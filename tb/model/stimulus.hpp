// Seeded random operands, aimed at the corners of the arithmetic.
#pragma once

#include <cstdint>
#include <random>
#include <span>

#include "model/matrix.hpp"

namespace tessera {

/// The same seed gives the same values with every compiler and library.
class Stimulus {
 public:
  explicit Stimulus(std::uint64_t seed) : engine_(seed) {}

  std::uint32_t bits() { return static_cast<std::uint32_t>(engine_() >> 32); }
  /// 0 to `limit - 1`.
  std::uint32_t below(std::uint32_t limit) { return std::uint64_t{bits()} * limit >> 32; }
  int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  bool one_in(std::uint32_t n) { return below(n) == 0; }

  /// Fills `a` and `b`, and returns a `c` to go with them: cancellation, ties, subnormals, the
  /// floor, overflow, zeros, infinities and NaN are all common.
  Scalar dot_operands(std::span<Half> a, std::span<Half> b, Format c);

  /// Fills a matrix with values of one randomly chosen character. Infinities and NaN are rare
  /// enough to leave most of a product finite.
  void fill(const View& matrix);

  /// A finite value with an exponent within `spread` of `centre` (subnormal below the format's
  /// range), whose fraction is often sparse or a run of ones.
  Scalar near(Format format, int centre, int spread);

 private:
  std::uint32_t fraction(int width);
  Scalar extreme(Format format);

  std::mt19937_64 engine_;
};

}  // namespace tessera
