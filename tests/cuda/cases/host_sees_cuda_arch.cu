// The usual way to give a function one body on the host and another on the device.

#include "../programs/common.cuh"

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return 2;
#endif
}

__global__ void ask(int* out) { *out = side(); }

int main() {
  int* out = zeros<int>(1);
  ask<<<1, 1>>>(out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  bad += (*out != 1) + (side() != 2);
  return verdict(bad);
}
