// FP16 and FP32 as bits: fields, conversions, and the names of the public enumerations.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tessera/types.hpp"

namespace tessera {

/// The shape of an IEEE 754 binary format.
struct FormatInfo {
  int exponent_bits;
  int fraction_bits;

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr int min_exponent() const { return 1 - bias(); }
  constexpr std::uint32_t sign_bit() const { return 1U << (exponent_bits + fraction_bits); }
  constexpr std::uint32_t infinity() const { return ((1U << exponent_bits) - 1) << fraction_bits; }
  /// The only NaN that a Tensor Core returns.
  constexpr std::uint32_t nan() const { return sign_bit() - 1; }
};

constexpr FormatInfo info(Format format) {
  return format == Format::fp16 ? FormatInfo{5, 10} : FormatInfo{8, 23};
}

constexpr std::size_t size_of(Format format) { return format == Format::fp16 ? 2 : 4; }

/// An FP16 (in the low half of `bits`) or an FP32.
struct Scalar {
  Format format = Format::fp32;
  std::uint32_t bits = 0;
  friend bool operator==(Scalar, Scalar) = default;
};

constexpr Scalar scalar(Half value) { return {Format::fp16, value.bits}; }

enum class Category : std::uint8_t { zero, finite, infinite, nan };

/// A number taken apart. A finite one is `significand * 2^(exponent - fraction_bits)`.
struct Unpacked {
  Category category = Category::zero;
  bool negative = false;
  int exponent = 0;
  int fraction_bits = 0;
  std::uint32_t significand = 0;
};

/// A subnormal keeps its format's lowest exponent and is not normalised.
constexpr Unpacked unpack(Scalar value) {
  const FormatInfo format = info(value.format);
  const std::uint32_t hidden = 1U << format.fraction_bits;
  const std::uint32_t magnitude = value.bits & (format.sign_bit() - 1);
  const int field = static_cast<int>(magnitude >> format.fraction_bits);
  Unpacked result{.category = Category::finite,
                  .negative = (value.bits & format.sign_bit()) != 0,
                  .exponent = std::max(field, 1) - format.bias(),
                  .fraction_bits = format.fraction_bits,
                  .significand = magnitude % hidden + (field == 0 ? 0 : hidden)};
  if (magnitude == 0) result.category = Category::zero;
  if (magnitude == format.infinity()) result.category = Category::infinite;
  if (magnitude > format.infinity()) result.category = Category::nan;
  return result;
}

enum class Rounding : std::uint8_t { toward_zero, nearest_even };

/// `magnitude * 2^scale` in `format`, rounded once. It keeps its sign if it rounds to zero, and
/// gives infinity beyond the format's range.
Scalar pack(Format format, bool negative, std::uint64_t magnitude, int scale, Rounding rounding);

/// The IEEE conversion: nearest even, -0 kept. Any NaN gives the Tensor Core's NaN.
Scalar convert(Scalar value, Format format);
Scalar from_double(double value, Format format);
double to_double(Scalar value);

inline Half to_half(double value) {
  return {static_cast<std::uint16_t>(from_double(value, Format::fp16).bits)};
}

std::string_view name(Format format);
std::string_view name(Arch arch);
std::string_view name(Backend backend);

/// These throw an Error that lists the valid names.
Format parse_format(std::string_view text);
Arch parse_arch(std::string_view text);
Backend parse_backend(std::string_view text);

}  // namespace tessera
