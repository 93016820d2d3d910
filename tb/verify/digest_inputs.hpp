// The seeded inputs that PabloSoage/tensor-mirror (commit 21817b7) ran on four Tesla V100s, and the
// SHA-256 of the results that it published (docs/numerics.md).
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/dot_unit.hpp"

namespace tessera {

struct DigestRun {
  static constexpr std::size_t kSide = 8;  ///< a tile is 8x8x4
  static constexpr std::size_t kDepth = 4;

  std::string_view name;
  Format c;
  Format d;
  std::size_t tiles;
  std::string_view sha256;

  constexpr std::size_t results() const { return tiles * kSide * kSide; }
};

constexpr std::array<DigestRun, 3> kDigestRuns{{
    {"digest1", Format::fp32, Format::fp32, 16'395,
     "feb06fe56c37d06b5810d623c3a81ca11648e85324a9f091cda36f249c68fecb"},
    {"digest2", Format::fp16, Format::fp32, 16'394,
     "0c67190d8121fc92708d86612d3bf0e4b4ac4fb4f2553a1d141f8b65dfbf6c24"},
    {"digest3", Format::fp16, Format::fp16, 16'394,
     "f0a06b17122b073e6cee1fc34c39588b5c6f713b882139cf615419ff30db8dcd"},
}};

struct DigestInputs {
  explicit DigestInputs(const DigestRun& run);

  /// The operands of result `index`, which counts along D[tile][i][j].
  DotJob job(std::size_t index) const;

  std::vector<Half> a;    ///< [tile][i][k]
  std::vector<Half> b;    ///< [tile][j][k]
  std::vector<Scalar> c;  ///< [tile][i][j]
  Format d;
};

/// The SHA-256, in hex, of the values as little-endian words of their own size.
std::string sha256(std::span<const Scalar> values);

}  // namespace tessera
