// sm_70 has no bfloat16 products, but has the type and its conversions, and <mma.h> brings them.
#include <mma.h>

#include "../programs/common.cuh"

using namespace nvcuda::wmma;

__global__ void run(float* out) {
  const __nv_bfloat16 b = __float2bfloat16(out[1] + 257.f);
  out[0] = __bfloat162float(b);
}

int main() {
  float* out = zeros<float>(8);
  run<<<1, 1>>>(out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  bad += out[0] != 256;
  return verdict(bad);
}
