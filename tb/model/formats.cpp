#include "model/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

namespace tessera {
namespace {

constexpr std::array<std::string_view, 2> kFormatNames{"fp16", "fp32"};
constexpr std::array<std::string_view, 3> kArchNames{"volta", "ampere", "hopper"};
constexpr std::array<std::string_view, 4> kBackendNames{"rtl", "rtl-sm", "model", "board"};

template <class Enum, std::size_t N>
Enum parse(std::string_view what, const std::array<std::string_view, N>& names,
           std::string_view text) {
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) {
    throw Error(fmt::format("unknown {} '{}': use one of {}", what, text, fmt::join(names, ", ")));
  }
  return static_cast<Enum>(found - names.begin());
}

// `magnitude / 2^shift` as an integer.
std::uint64_t shift_right(std::uint64_t magnitude, int shift, Rounding rounding) {
  if (shift <= 0) return magnitude << -shift;
  if (shift > 64) return 0;
  const std::uint64_t half = std::uint64_t{1} << (shift - 1);
  const std::uint64_t kept = magnitude >> (shift - 1) >> 1;
  const std::uint64_t dropped = magnitude & (half | (half - 1));
  const bool up = dropped > half || (dropped == half && kept % 2 == 1);
  return kept + (rounding == Rounding::nearest_even && up ? 1 : 0);
}

}  // namespace

Scalar pack(Format format, bool negative, std::uint64_t magnitude, int scale, Rounding rounding) {
  const FormatInfo target = info(format);
  const std::uint32_t sign = negative ? target.sign_bit() : 0;
  if (magnitude == 0) return {format, sign};
  const int leading = static_cast<int>(std::bit_width(magnitude)) - 1 + scale;
  const int exponent = std::max(leading, target.min_exponent());
  const std::uint64_t significand =
      shift_right(magnitude, exponent - target.fraction_bits - scale, rounding);
  // The hidden bit, and a carry out of the rounding, both count up the exponent field.
  const std::uint64_t field = exponent - target.min_exponent();
  const std::uint64_t bits = (field << target.fraction_bits) + significand;
  return {format,
          sign | static_cast<std::uint32_t>(std::min<std::uint64_t>(bits, target.infinity()))};
}

Scalar convert(Scalar value, Format format) { return from_double(to_double(value), format); }

Scalar from_double(double value, Format format) {
  const FormatInfo target = info(format);
  if (std::isnan(value)) return {format, target.nan()};
  if (std::isinf(value)) return {format, target.infinity() | (value < 0 ? target.sign_bit() : 0)};
  constexpr int kDigits = std::numeric_limits<double>::digits;
  int exponent = 0;
  const double significand = std::ldexp(std::frexp(std::fabs(value), &exponent), kDigits);
  return pack(format, std::signbit(value), static_cast<std::uint64_t>(significand),
              exponent - kDigits, Rounding::nearest_even);
}

double to_double(Scalar value) {
  const Unpacked parts = unpack(value);
  if (parts.category == Category::nan) return std::numeric_limits<double>::quiet_NaN();
  const double magnitude = parts.category == Category::infinite
                               ? std::numeric_limits<double>::infinity()
                               : std::ldexp(static_cast<double>(parts.significand),
                                            parts.exponent - parts.fraction_bits);
  return parts.negative ? -magnitude : magnitude;
}

std::string_view name(Format format) { return kFormatNames.at(static_cast<std::size_t>(format)); }
std::string_view name(Arch arch) { return kArchNames.at(static_cast<std::size_t>(arch)); }
std::string_view name(Backend backend) {
  return kBackendNames.at(static_cast<std::size_t>(backend));
}

Format parse_format(std::string_view text) { return parse<Format>("format", kFormatNames, text); }
Arch parse_arch(std::string_view text) { return parse<Arch>("arch", kArchNames, text); }
Backend parse_backend(std::string_view text) {
  return parse<Backend>("backend", kBackendNames, text);
}

}  // namespace tessera
