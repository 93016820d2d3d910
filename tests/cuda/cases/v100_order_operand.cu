// Prefix sums of rows. On a V100 a lane holds one whole column of a col_major B, so B needs no
// load.
#include <mma.h>

#include "../programs/common.cuh"

using namespace nvcuda::wmma;

__global__ void scan_rows(const half* in, float* out) {
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, col_major> b;
  fragment<accumulator, 16, 16, 16, float> d;
  const int l = threadIdx.x, column = l % 4 + l / 16 * 4 + (l & 8);
  for (int k = 0; k < 16; k++) b.x[k] = __float2half(k <= column);
  load_matrix_sync(a, in, 16);
  fill_fragment(d, 0.f);
  mma_sync(d, a, b, d);
  store_matrix_sync(out, d, 16, mem_row_major);
}

int main() {
  half* in = zeros<half>(256);
  float* out = zeros<float>(256);
  for (int i = 0; i < 256; i++) in[i] = __float2half(i % 13);
  scan_rows<<<1, 32>>>(in, out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  for (int i = 0, sum = 0; i < 256; i++) bad += out[i] != (sum = (i % 16 ? sum : 0) + i % 13);
  return verdict(bad);
}
