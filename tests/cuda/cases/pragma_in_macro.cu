// nvcc honours a #pragma that comes out of a macro.

#include "../programs/common.cuh"

#ifdef __CUDA_ARCH__
#define UNROLLED #pragma unroll
#else
#define UNROLLED
#endif

__global__ void run(float* out) {
  UNROLLED
  for (int i = 0; i < 8; i++) out[i] = i;
}

int main() {
  float* out = zeros<float>(8);
  run<<<1, 1>>>(out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  bad += out[7] != 7;
  return verdict(bad);
}
