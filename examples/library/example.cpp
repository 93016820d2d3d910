// One dot product that tells the generations apart, and a small convolution.
#include <tessera/tessera.hpp>

#include <cstdio>
#include <utility>
#include <vector>

using tessera::Arch;
using tessera::Half;
using tessera::round_to_half;

int main() {
  // 1 + 8 * 2^-24 + 4 * 2^-25. Volta drops every small term; later GPUs keep more bits.
  std::vector<Half> a(13, round_to_half(0x1p-12));
  std::vector<Half> b(13, round_to_half(0x1p-12));
  a[0] = b[0] = round_to_half(1);
  for (int k = 9; k < 13; ++k) b[k] = round_to_half(0x1p-13);
  for (const auto& [name, arch] :
       {std::pair{"volta", Arch::volta}, {"ampere", Arch::ampere}, {"hopper", Arch::hopper}}) {
    tessera::Context context({.arch = arch});
    std::vector<float> c(1);
    context.gemm({.m = 1, .n = 1, .k = 13}, 1, a, b, 0, c);
    std::printf("%-6s %a\n", name, c[0]);
  }

  // A 3x3 box filter over a 4x4 image of ones, with stride 2 and a border of zeros.
  const tessera::ConvShape shape{
      .image = {4, 4}, .kernel = {3, 3}, .stride = {2, 2}, .padding = {1, 1}};
  const std::vector<Half> image(16, round_to_half(1));
  const std::vector<Half> weights(9, round_to_half(1));
  std::vector<float> output(shape.output().height * shape.output().width);
  tessera::Context().conv2d(shape, image, weights, {}, output);
  std::printf("conv2d %g %g %g %g\n", output[0], output[1], output[2], output[3]);
}
