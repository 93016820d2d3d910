// The host's end of a simulated serial line, 8N1: bytes to and from a level in each clock cycle.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>

namespace tessera {

class UartLine {
 public:
  explicit UartLine(unsigned clocks_per_bit);

  void send(std::span<const std::uint8_t> bytes);
  /// The level of the board's receive pin in the next cycle.
  bool drive();
  /// Takes a cycle's level of its transmit pin. Throws a HardwareError if a stop bit is missing.
  std::optional<std::uint8_t> sample(bool level);

  bool sending() const { return !levels_.empty(); }
  bool receiving() const { return byte_cycle_ != 0; }

 private:
  unsigned clocks_per_bit_;
  std::deque<bool> levels_;
  unsigned byte_cycle_ = 0;  ///< since a start bit; 0 between bytes
  std::uint8_t byte_ = 0;
};

}  // namespace tessera
