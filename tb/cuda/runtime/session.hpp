// One program's run: the backend that the environment chose, and what has been done on it.
#pragma once

#include <chrono>
#include <string_view>

#include "api/engine.hpp"
#include "cuda/runtime/unit.hpp"

namespace tessera::cuda {

/// Says why on standard error, and exits: with status 2, or 1 if the hardware misbehaved.
[[noreturn]] void stop(std::string_view message, int status = 2);

/// Writes a line to standard error, after what the program has printed.
void note(std::string_view message);

/// What TESSERA_BACKEND and its kin ask for. Stops the program if one of them is bad.
const EngineOptions& environment();

class Session {
 public:
  /// The one instance. At exit it closes the trace, and reports on an RTL run.
  static Session& instance();

  unsigned warps() { return unit().warps(); }
  void count_launch() { ++launches_; }
  void execute(std::span<const WarpCall> calls);

 private:
  using Clock = std::chrono::steady_clock;

  Session() = default;
  Unit& unit();
  void end();

  std::unique_ptr<Unit> unit_;
  std::uint64_t launches_ = 0;
  std::array<std::uint64_t, MatrixCall::mma + 1> calls_{};  ///< by operation
  Counters counters_;
  Clock::time_point last_note_ = Clock::now();
};

}  // namespace tessera::cuda
