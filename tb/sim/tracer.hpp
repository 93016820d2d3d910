// Writes a window of cycles to an FST file.
#pragma once

#include <verilated_fst_c.h>

#include <cstdint>

#include "device/options.hpp"

namespace tessera {

class Tracer {
 public:
  explicit Tracer(TraceOptions options) : options_(std::move(options)) {}

  VerilatedFstC* writer() { return &writer_; }
  /// Throws an Error if the file cannot be written.
  void open();
  /// Cycle n starts with the rising edge at 10n ns, and the clock falls 5 ns later.
  void dump(std::uint64_t cycle, bool clock);

 private:
  TraceOptions options_;
  VerilatedFstC writer_;
};

}  // namespace tessera
