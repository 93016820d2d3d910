// The high half of a 64-bit product.

#include "../programs/common.cuh"

__global__ void run(unsigned long long* out) { out[0] = __umul64hi(1ull << 63, out[1] + 10); }

int main() {
  unsigned long long* out = zeros<unsigned long long>(8);
  run<<<1, 1>>>(out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  bad += out[0] != 5;
  return verdict(bad);
}
