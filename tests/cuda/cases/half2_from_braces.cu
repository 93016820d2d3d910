// half2({a, b}), as written for a multiplication by i.
#include <cuda_fp16.h>

#include "../programs/common.cuh"

__global__ void run(float* out) {
  const half2 z = __floats2half2_rn(1, 2);
  const half2 turned = half2({-z.y, z.x});
  out[0] = __low2float(turned), out[1] = __high2float(turned);
}

int main() {
  float* out = zeros<float>(8);
  run<<<1, 1>>>(out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  bad += out[0] != -2 || out[1] != 1;
  return verdict(bad);
}
