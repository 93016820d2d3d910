// The model against the SHA-256 of results from an RTX 2060 and an A100, which
// PabloSoage/tensor-mirror publishes (commits e2ac5a8 and 88265d6). Each tile is one mma.m16n8k8.
#include "model/dot.hpp"
#include "support/catch.hpp"
#include "verify/digest_inputs.hpp"
#include "verify/seeded_tiles.hpp"

namespace tessera {
namespace {

constexpr std::size_t kRows = 16;
constexpr std::size_t kCols = TileRecipe::kCols;
constexpr std::size_t kDepth = 8;

// The RTX 2060's runs are older than the directed tie.
std::string digest(Arch arch, Input input, Format format, bool tie = true) {
  const SeededTiles tiles({input, format, kRows, kDepth, 4096, tie});
  std::vector<Scalar> d;
  d.reserve(tiles.c.size());
  for (std::size_t i = 0; i < tiles.c.size(); ++i) {
    const std::size_t row = i / kCols;
    const std::size_t column = row / kRows * kCols + i % kCols;
    d.push_back(dot(arch, {input}, {&tiles.a[row * kDepth], kDepth},
                    {&tiles.b[column * kDepth], kDepth}, {format, tiles.c[i]}, format));
  }
  return sha256(d);
}

TEST_CASE("the turing model gives an RTX 2060's digests") {
  CHECK(digest(Arch::turing, Input::fp16, Format::fp32, false) ==
        "e3bfbc8cbfec2135c0409bac9381b6fe7ac80465951fda613b9ab28d179a5c99");
  CHECK(digest(Arch::turing, Input::fp16, Format::fp16, false) ==
        "ce82c7bb522719bca2324901c45658af269aa900be3733076954a52bf2f7fc65");
}

TEST_CASE("the ampere model gives an A100's digests, and hopper's does not") {
  CHECK(digest(Arch::ampere, Input::fp16, Format::fp32) ==
        "87dafc90dc7371c97b1df7655cce640797c6bfa8278eb5b4f9b95d63d57f2a48");
  CHECK(digest(Arch::ampere, Input::fp16, Format::fp16) ==
        "5b0f51c8118d3ada67923b3d992296d93cfe6752cc99b2bc311babe18f9ec600");
  CHECK(digest(Arch::ampere, Input::tf32, Format::fp32) ==
        "7a060c61e9299440af21db647dd673ef8905727ae853cff765edcca66997ac95");
  const std::string bf16 = "39fa3e65201e0f4822f2f04f50cd4cc384ddb5c1fc5c3b0b70b25dfe6f084f1d";
  CHECK(digest(Arch::ampere, Input::bf16, Format::fp32) == bf16);
  CHECK(digest(Arch::hopper, Input::bf16, Format::fp32) != bf16);
}

}  // namespace
}  // namespace tessera
