// Configure with -DCMAKE_CUDA_COMPILER=path/to/tessera-cc.

#include "../../programs/common.cuh"

__global__ void run(float* out) { out[0] = 3; }

int main() {
  float* out = zeros<float>(8);
  run<<<1, 1>>>(out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  bad += out[0] != 3;
  return verdict(bad);
}
