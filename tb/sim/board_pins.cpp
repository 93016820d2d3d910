#include "sim/board_pins.hpp"

#include <Vboard.h>

#include "device/device.hpp"
#include "sim/simulation.hpp"

namespace tessera {
namespace {

constexpr unsigned kClocksPerBit = 2;
constexpr unsigned kTimeoutCycles = 1000;
constexpr unsigned kStopBit = 9;
// The board shows within this many cycles that it has taken something up.
constexpr unsigned kReactionCycles = 20;
constexpr std::uint8_t kWorkLeds = 0b110;

}  // namespace

struct BoardPins::Model : Simulation<Vboard, true> {
  using Simulation::Simulation;
};

BoardPins::BoardPins(const SimOptions& options)
    : model_(std::make_unique<Model>(options.seed, options.trace)) {
  reset();
}

BoardPins::~BoardPins() = default;

void BoardPins::reset() {
  (*model_)->uart_rx_i = 1;
  model_->reset();
  byte_cycle_ = 0;
  levels_.assign(kStopBit * kClocksPerBit, true);  // a start bit needs an idle line before it
}

void BoardPins::send(std::span<const std::uint8_t> bytes) {
  for (const std::uint8_t byte : bytes) {
    const unsigned bits = 1U << kStopBit | byte << 1;
    for (unsigned bit = 0; bit <= kStopBit; ++bit) {
      levels_.insert(levels_.end(), kClocksPerBit, (bits >> bit & 1) != 0);
    }
  }
}

std::vector<std::uint8_t> BoardPins::advance(unsigned cycles) {
  // Verilator reports a failed assertion to the context of the thread that it happens on.
  Verilated::threadContextp((*model_)->contextp());
  std::vector<std::uint8_t> received;
  for (unsigned cycle = 0; cycle < cycles; ++cycle) {
    const bool active = !levels_.empty() || byte_cycle_ != 0 || (leds() & kWorkLeds) != 0;
    idle_cycles_ = active ? 0 : idle_cycles_ + 1;
    drive();
    model_->tick();
    sample(received);
  }
  return received;
}

bool BoardPins::busy() const { return !levels_.empty() || idle_cycles_ <= kReactionCycles; }
bool BoardPins::quiet() const { return !busy() && idle_cycles_ > kTimeoutCycles + kReactionCycles; }
std::uint8_t BoardPins::leds() const { return (*model_)->led_o; }

void BoardPins::drive() {
  if (levels_.empty()) return;
  (*model_)->uart_rx_i = levels_.front();
  levels_.pop_front();
}

void BoardPins::sample(std::vector<std::uint8_t>& received) {
  const unsigned level = (*model_)->uart_tx_o;
  if (byte_cycle_ == 0 && level == 1) return;
  const unsigned cycle = byte_cycle_++;
  if (cycle % kClocksPerBit != kClocksPerBit / 2) return;
  if (cycle / kClocksPerBit < kStopBit) {
    byte_ = byte_ >> 1 | level << 7;
    return;
  }
  if (level == 0) throw HardwareError("the board sent a byte without a stop bit");
  received.push_back(byte_);
  byte_cycle_ = 0;
}

}  // namespace tessera
