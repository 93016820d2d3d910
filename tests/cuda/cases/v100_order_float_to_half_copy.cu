// h.x[i] = f.x[i] treats all elements alike, yet scrambles the tile on a V100, whose FP32 and FP16
// accumulators are ordered differently. PASS means that the V100's scramble was reproduced.
#include <mma.h>

#include "../programs/common.cuh"

using namespace nvcuda::wmma;

__global__ void narrow(const float* in, half* out) {
  fragment<accumulator, 16, 16, 16, float> f;
  fragment<accumulator, 16, 16, 16, half> h;
  load_matrix_sync(f, in, 16, mem_row_major);
  for (int e = 0; e < f.num_elements; e++) h.x[e] = __float2half(f.x[e]);
  store_matrix_sync(out, h, 16, mem_row_major);
}

int main() {
  float* in = zeros<float>(256);
  half* out = zeros<half>(256);
  for (int i = 0; i < 256; i++) in[i] = i;
  narrow<<<1, 32>>>(in, out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  for (int r = 0; r < 16; r++)  // bit 1 of the row and bit 1 of the column change places
    for (int c = 0; c < 16; c++)
      bad += __half2float(out[r * 16 + c]) != ((r & ~2) | (c & 2)) * 16 + ((c & ~2) | (r & 2));
  return verdict(bad);
}
