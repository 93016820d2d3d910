#include "model/stimulus.hpp"

#include <algorithm>
#include <array>

#include "model/dot.hpp"

namespace tessera {
namespace {

Half as_half(Scalar value) { return {static_cast<std::uint16_t>(value.bits)}; }

}  // namespace

std::uint32_t Stimulus::fraction(int width) {
  const std::uint32_t mask = (1U << width) - 1;
  const std::uint32_t run = mask >> below(width + 1);
  switch (below(8)) {
    case 0:
      return 0;
    case 1:
      return 1U << below(width);
    case 2:
      return run;
    case 3:
      return mask & ~run;
    case 4:
      return bits() & mask & ~run;
    default:
      return bits() & mask;
  }
}

Scalar Stimulus::near(Format format, int centre, int spread) {
  const FormatInfo shape = info(format);
  const int field = std::min(centre + between(-spread, spread) + shape.bias(), 2 * shape.bias());
  const std::uint32_t sign = one_in(2) ? shape.sign_bit() : 0;
  const std::uint32_t low = fraction(shape.fraction_bits);
  if (field > 0) return {format, sign | field << shape.fraction_bits | low};
  return {format, sign | (low | 1U << shape.fraction_bits) >> std::min(1 - field, 31)};
}

Scalar Stimulus::extreme(Format format) {
  const FormatInfo shape = info(format);
  const std::uint32_t hidden = 1U << shape.fraction_bits;
  const std::array<std::uint32_t, 8> values{0,
                                            0,
                                            1,
                                            hidden - 1,
                                            hidden,
                                            shape.infinity() - 1,
                                            shape.infinity(),
                                            shape.infinity() | 1U << below(shape.fraction_bits)};
  const std::uint32_t sign = one_in(2) ? shape.sign_bit() : 0;
  return {format, sign | values[below(values.size())]};
}

Scalar Stimulus::dot_operands(std::span<Half> a, std::span<Half> b, Format c) {
  constexpr std::array kSpreads{0, 1, 2, 4, 8, 16};
  const int spread = kSpreads[below(kSpreads.size())];
  const int a_centre = between(-20, 14);
  const int b_centre = one_in(2) ? between(-20, 14) : between(-26, 16) - a_centre;
  const bool sparse = one_in(4);
  const bool extremes = one_in(10);
  const auto operand = [&](int centre) {
    if (extremes && one_in(a.size())) return as_half(extreme(Format::fp16));
    if (sparse && one_in(3)) return Half{static_cast<std::uint16_t>(bits() & 0x8000)};
    return as_half(near(Format::fp16, centre, spread));
  };
  for (std::size_t k = 0; k < a.size(); ++k) {
    a[k] = operand(a_centre);
    b[k] = operand(b_centre);
    if (k > 0 && one_in(8)) {  // cancel an earlier product, or nearly
      const std::size_t other = below(k);
      a[k].bits = a[other].bits ^ 0x8000;
      b[k].bits = b[other].bits ^ below(2);
    }
  }

  switch (below(8)) {
    case 0:
      return extreme(c);
    case 1:
      return near(c, 0, info(c).bias());
    case 2:
      return near(c, a_centre + b_centre, 30);
    case 3:
    case 4: {  // cancel the products' sum to a random depth
      Scalar sum = dot(Arch::volta, a, b, Scalar{c, 0}, c);
      sum.bits ^= info(c).sign_bit() | fraction(between(1, info(c).fraction_bits));
      return sum;
    }
    default:
      return near(c, a_centre + b_centre, spread + 2);
  }
}

void Stimulus::fill(const View& matrix) {
  constexpr std::array kCentres{0, 0, 0, -2, 2, 6, -7, -11, -16};
  constexpr std::array kSpreads{0, 1, 2, 3, 6, 12};
  const int centre = kCentres[below(kCentres.size())];
  const int spread = kSpreads[below(kSpreads.size())];
  const bool sparse = one_in(4);
  const bool extremes = one_in(4);
  const auto rarity = static_cast<std::uint32_t>(2 * (matrix.rows + matrix.cols));
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t j = 0; j < matrix.cols; ++j) {
      Scalar value = near(matrix.format, centre, spread);
      if (sparse && !one_in(4)) value.bits &= info(matrix.format).sign_bit();
      if (extremes && one_in(rarity)) value = extreme(matrix.format);
      matrix.set(i, j, value.bits);
    }
  }
}

}  // namespace tessera
