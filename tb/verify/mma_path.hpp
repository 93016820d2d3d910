// Dot products through a device's whole path: load_matrix, mma and store_matrix.
#pragma once

#include "device/device.hpp"
#include "sim/dot_unit.hpp"

namespace tessera {

/// Sixteen dot products share each chain of 16x16x16 products: one to each row of A and column of
/// B, so that no operand meets another's. They lie on a diagonal that moves from tile to tile, and
/// so reach every dot unit. K is padded with zeros to a multiple of 16, as on a GPU.
///
/// A run of one job puts it in all 256 places, so that it meets whichever unit it met before, and
/// shows in whichever unit a wave view opens. The places must then agree.
class MmaPath : public DotUnit {
 public:
  explicit MmaPath(Device& device) : device_(device) {}
  std::vector<Scalar> run(std::span<const DotJob> jobs) override;

 private:
  Device& device_;
};

}  // namespace tessera
