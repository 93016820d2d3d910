#include "explain/exact.hpp"

#include <algorithm>
#include <cmath>

namespace tessera {
namespace {

// Every product of two FP16 values is a multiple of 2^-48 below 2^32, so 2^30 of them fit in 128
// bits.
constexpr double kProductUnit = 0x1p-48;
constexpr double kLargestSum = 0x1p64;

double product(Half a, Half b) { return to_double(scalar(a)) * to_double(scalar(b)); }

}  // namespace

double exact_dot(std::span<const Half> a, std::span<const Half> b, Scalar c) {
  __int128_t units = 0;
  double rest = to_double(c);  // what does not fit the integer: too fine, too large or not finite
  if (std::fabs(rest) < kLargestSum) {
    const double whole = std::trunc(rest / kProductUnit);
    units = static_cast<__int128_t>(whole);
    rest -= whole * kProductUnit;
  }
  for (std::size_t k = 0; k < a.size(); ++k) {
    const double term = product(a[k], b[k]);
    if (std::isfinite(term)) {
      units += static_cast<__int128_t>(term / kProductUnit);
    } else {
      rest += term;
    }
  }
  return static_cast<double>(units) * kProductUnit + rest;
}

Scalar ieee_dot(std::span<const Half> a, std::span<const Half> b, Scalar c, Format d) {
  auto sum = static_cast<float>(to_double(c));
  for (std::size_t k = 0; k < a.size(); ++k) sum += static_cast<float>(product(a[k], b[k]));
  return from_double(sum, d);
}

double error_in_ulps(Scalar result, double exact) {
  const FormatInfo format = info(result.format);
  const int exponent =
      exact == 0 ? format.min_exponent() : std::max(std::ilogb(exact), format.min_exponent());
  return std::ldexp(to_double(result) - exact, format.fraction_bits - exponent);
}

}  // namespace tessera
