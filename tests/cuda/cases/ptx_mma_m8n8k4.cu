// Volta's own instruction: four independent 8x8x4 products, one for each pair of quads.
#include <cuda_fp16.h>

#include "../programs/common.cuh"

__global__ void product(const half* a, const half* b, float* out) {
  const int l = threadIdx.x, pair = l / 4 % 4, line = l % 4 + l / 16 * 4;
  const uint2 x = reinterpret_cast<const uint2*>(a)[pair * 8 + line];  // a row of A
  const uint2 y = reinterpret_cast<const uint2*>(b)[pair * 8 + line];  // a column of B
  float d[8] = {1, 1, 1, 1, 1, 1, 1, 1};
  asm volatile(
      "mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, "
      "{%8,%9}, {%10,%11}, {%0,%1,%2,%3,%4,%5,%6,%7};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]),
        "+f"(d[7])
      : "r"(x.x), "r"(x.y), "r"(y.x), "r"(y.y));
  for (int e = 0; e < 8; e++)
    out[pair * 64 + (l % 2 + (e & 2) + l / 16 * 4) * 8 + (e & 5) + (l & 2)] = d[e];
}

int main() {
  half *a = zeros<half>(128), *b = zeros<half>(128);
  float* out = zeros<float>(256);
  for (int i = 0; i < 128; i++) a[i] = __float2half(i % 11), b[i] = __float2half(i % 7 - 3);
  product<<<1, 32>>>(a, b, out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  for (int i = 0; i < 256; i++) {
    int want = 1;
    for (int k = 0; k < 4; k++)
      want += (i / 8 * 4 + k) % 11 * ((i / 64 * 32 + i % 8 * 4 + k) % 7 - 3);
    bad += out[i] != want;
  }
  return verdict(bad);
}
