// Build with -arch=sm_80. Code for a newer GPU than the device must fail to launch.

#include "../programs/common.cuh"

__global__ void which(int* out) {
#ifdef __CUDA_ARCH__
  *out = __CUDA_ARCH__;
#endif
}

int main() {
  int* out = zeros<int>(1);
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  which<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  const int bad = *out > device.major * 100 + device.minor * 10;
  return verdict(bad);
}
