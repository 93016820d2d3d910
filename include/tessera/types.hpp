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

/// The type of A's or B's elements. A TF32 is an FP32 word whose low 13 bits are ignored. E4M3 and
/// E5M2 are the two FP8 formats; E4M3 has no infinity.
enum class Input : std::uint8_t { fp16, bf16, tf32, e4m3, e5m2 };

/// A's type and B's. Only the two FP8 formats may be mixed.
struct Inputs {
  Input a = Input::fp16;
  Input b = a;
  friend bool operator==(Inputs, Inputs) = default;
};

/// Whose arithmetic to give: V100; A100; H100, H200 and B200; T4 and RTX 20; L40S and RTX 40.
enum class Arch : std::uint8_t { volta, ampere, hopper, turing, ada };

/// What computes: one simulated sub-core, a simulated SM, software, an FPGA on a serial port, or
/// the simulated matrix engine on an AXI memory.
enum class Backend : std::uint8_t { rtl, rtl_sm, model, board, rtl_axi };

/// Bad input or usage. The message names the place and the cause.
class TESSERA_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tessera
