// A WMMA call that all 32 lanes have reached, and the checks that it must pass.
#pragma once

#include <array>
#include <span>
#include <string>

#include "cuda/runtime/memory.hpp"
#include "device/instruction.hpp"
#include "tessera_cuda/kernel.h"

namespace tessera::cuda {

struct WarpCall {
  unsigned warp = 0;  ///< in its block
  std::array<const MatrixCall*, kLanes> lanes{};
  // For a load or a store, from check():
  std::span<std::byte> tile;  ///< from its first byte to its last
  Region region;

  const MatrixCall& common() const { return *lanes[0]; }
};

const char* function_name(const MatrixCall& call);

/// The call as an instruction at address 0, with every fragment at register 0.
Instruction to_instruction(const MatrixCall& call);

/// Finds the call's memory. Throws an Error with the cause if a GPU would give garbage or a fault.
void check(WarpCall& call);

/// What the compiler's own code does on a GPU once the hardware has written a fragment: repeating
/// the distinct elements of A or B, and saturating.
void finish(const WarpCall& call);

/// Such as "lane 3" or "lanes 0-7, 9".
std::string name_lanes(std::uint32_t lanes);

}  // namespace tessera::cuda
