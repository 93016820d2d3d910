// Zeroes a tile above its diagonal in registers, from where a V100 keeps each FP32 element.
#include <mma.h>

#include "../programs/common.cuh"

using namespace nvcuda::wmma;

__global__ void lower_triangle(float* tile) {
  fragment<accumulator, 16, 16, 16, float> f;
  load_matrix_sync(f, tile, 16, mem_row_major);
  const int l = threadIdx.x;
  for (int e = 0; e < 8; e++) {
    const int row = l % 2 + (e & 2) + l / 16 * 4 + (l & 4) * 2;
    const int col = e % 2 + (l & 2) + (e & 4) + (l & 8);
    if (col > row) f.x[e] = 0;
  }
  store_matrix_sync(tile, f, 16, mem_row_major);
}

int main() {
  float* t = zeros<float>(256);
  for (int i = 0; i < 256; i++) t[i] = i + 1;
  lower_triangle<<<1, 32>>>(t);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  for (int i = 0; i < 256; i++) bad += t[i] != (i % 16 > i / 16 ? 0 : i + 1);
  return verdict(bad);
}
