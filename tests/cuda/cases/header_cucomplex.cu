// Complex numbers from <cuComplex.h>.
#include <cuComplex.h>

#include "../programs/common.cuh"

__global__ void run(float* out) {
  const cuFloatComplex z = cuCmulf(make_cuFloatComplex(1, 2), make_cuFloatComplex(3, 4));
  out[0] = cuCrealf(z), out[1] = cuCimagf(z);
}

int main() {
  float* out = zeros<float>(8);
  run<<<1, 1>>>(out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  bad += out[0] != -5 || out[1] != 10;
  return verdict(bad);
}
