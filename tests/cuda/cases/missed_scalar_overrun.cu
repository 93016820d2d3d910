// Build with --check. One thread too many writes to an array, which a GPU seldom reports.
#include "../programs/common.cuh"

__global__ void count(int* out) { out[threadIdx.x] = threadIdx.x; }

int main() {
  count<<<1, 32>>>(zeros<int>(31));
  return verdict(cudaDeviceSynchronize() == cudaSuccess);
}
