// Chooses a backend, and multiplies matrices on it. Internal: the front ends share it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "board/board.hpp"
#include "device/device.hpp"
#include "device/options.hpp"
#include "model/matrix.hpp"
#include "tessera/plan.hpp"

namespace tessera {

class GemmEngine;

struct EngineOptions {
  Backend backend = Backend::rtl;
  Arch arch = Arch::volta;
  unsigned threads = 0;  ///< for the model; 0 means one for each processor
  std::string port;      ///< for the board: its serial device
  SimOptions sim;        ///< for rtl, rtl-sm and rtl-axi
};

/// The backend as a device for warp programs; for the model, that is the interpreter. Throws an
/// Error if the backend is rtl-axi, is not built in, or cannot give that generation's bits.
std::unique_ptr<Device> open_device(const EngineOptions& options);

struct GemmReport {
  std::uint64_t macs = 0;
  double seconds = 0;                ///< the product alone
  std::optional<Counters> counters;  ///< absent for the model
  double utilization = 0;            ///< MACs over multipliers times cycles, with counters
  std::optional<LinkStats> link;     ///< for the board: what its serial link cost
  double core_seconds = 0;           ///< for the board: the cycles at its clock, if it gives one
};

class Engine {
 public:
  explicit Engine(EngineOptions options);
  GemmReport gemm(const Gemm& gemm, const Progress& progress = {});
  /// With `plan.round_to`, the sums are FP32, and D only stores the rounded result. C may have
  /// either format. `kernel` is a convolution's, if this is part of one.
  GemmReport gemm(const Gemm& gemm, const Plan& plan, const Progress& progress,
                  Extent kernel = {1, 1});

 private:
  Counters chains(const Gemm& gemm, const Progress& progress);

  EngineOptions options_;
  std::unique_ptr<Device> device_;   ///< for the backends that run warp programs
  std::shared_ptr<GemmEngine> axi_;  ///< for rtl-axi
  unsigned multipliers_ = 0;         ///< 0 for the model
};

}  // namespace tessera
