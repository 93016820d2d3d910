// Numbers from text and from wider types, each rounded once; and back to text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/formats.hpp"

namespace tessera {

struct Rounded {
  Scalar value;
  bool exact = true;
};

/// Nearest even, straight from the source to `format`.
Rounded round_double(double value, Format format);
Rounded round_integer(bool negative, std::uint64_t magnitude, Format format);

/// A decimal (`-1.5`, `1E-3`, Fortran's `1D-3`), a hex float (`0x1.8p-3`), `inf`, `infinity` or
/// `nan`, in any case. Nothing if `text` is none of these.
std::optional<Rounded> parse_number(std::string_view text, Format format);

/// Why parse_number() refused `text`, and what to write instead.
std::string why_not_a_number(std::string_view text);

/// The fewest digits that read back to the same bits, in this format and as FP32.
std::string to_decimal(Scalar value);
/// "0x3c00" or "0x3f800000".
std::string to_hex(Scalar value);

/// What rounding did to a set of numbers.
struct RoundingTally {
  std::size_t values = 0;
  std::size_t rounded = 0;  ///< all that changed, including the two kinds below
  std::size_t overflowed = 0;
  std::size_t flushed = 0;  ///< became zero

  /// Counts `number`, and returns its value.
  Scalar add(const Rounded& number);
  /// A sentence for the user; nothing if no value changed.
  std::optional<std::string> describe(Format format) const;
};

}  // namespace tessera
