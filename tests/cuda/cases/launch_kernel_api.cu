// A launch through the runtime call.

#include "../programs/common.cuh"

__global__ void set(int* out, int value) { out[threadIdx.x] = value; }

int main() {
  int *out = zeros<int>(32), value = 6;
  void* arguments[] = {&out, &value};
  cudaLaunchKernel((const void*)set, dim3(1), dim3(32), arguments, 0, nullptr);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  bad += out[31] != 6;
  return verdict(bad);
}
