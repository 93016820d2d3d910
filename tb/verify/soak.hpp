// The long random run: dot products, warp programs and GEMM commands on the RTL, against the model.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/matrix.hpp"

namespace tessera {

struct SoakOptions {
  unsigned shard = 1;  ///< from 1 to `shards`; together they run every seed once
  unsigned shards = 1;
  double scale = 1;  ///< of a billion dot products and twenty million warp instructions
};

struct SoakReport {
  std::uint64_t dots = 0;
  std::uint64_t instructions = 0;
  std::uint64_t resets = 0;            ///< with instructions in flight
  std::uint64_t commands = 0;          ///< of the GEMM engine
  std::optional<std::string> failure;  ///< the first, at which the run stopped
};

SoakReport run_soak(const SoakOptions& options, const Progress& progress = {});

}  // namespace tessera
