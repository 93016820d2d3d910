// The operands that PabloSoage/tensor-mirror generates from its seed 1, for any instruction. It
// publishes the SHA-256 of what GPUs made of them (docs/numerics.md).
#pragma once

#include <cstddef>
#include <vector>

#include "model/formats.hpp"

namespace tessera {

struct TileRecipe {
  static constexpr std::size_t kCols = 8;

  Input input;
  Format c;
  std::size_t rows;
  std::size_t depth;
  std::size_t random_tiles;  ///< half are random bits, and half values near 1
  bool tie = true;           ///< its earliest runs lack one directed case
};

/// With FP16 inputs, a few directed tiles follow the random ones.
struct SeededTiles {
  explicit SeededTiles(const TileRecipe& recipe);

  std::size_t tiles = 0;
  std::vector<Word> a;  ///< [tile][i][k]
  std::vector<Word> b;  ///< [tile][j][k]
  std::vector<Word> c;  ///< [tile][i][j]
};

}  // namespace tessera
