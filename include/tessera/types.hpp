// The value types of Tessera's public interface.
#pragma once

#include <cstdint>
#include <stdexcept>

#define TESSERA_API __attribute__((visibility("default")))

namespace tessera {

/// An IEEE 754 binary16 number, as its bits.
struct Half {
  std::uint16_t bits = 0;
  friend bool operator==(Half, Half) = default;
};

/// The type of an accumulator or a result.
enum class Format : std::uint8_t { fp16, fp32 };

/// Whose arithmetic to give: V100; A100 and Ada; H100, H200 and B200.
enum class Arch : std::uint8_t { volta, ampere, hopper };

/// What computes: one simulated sub-core, a simulated SM, software, or an FPGA on a serial port.
enum class Backend : std::uint8_t { rtl, rtl_sm, model, board };

/// Bad input or usage. The message names the place and the cause.
class TESSERA_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tessera
