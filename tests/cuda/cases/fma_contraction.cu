// nvcc fuses an epilogue's multiply and add by default, which changes its bits.

#include "../programs/common.cuh"

__global__ void epilogue(float* d, const float* c, float alpha) { *d = alpha * *d + *c; }

int main() {
  float *d = zeros<float>(1), *c = zeros<float>(1);
  const float x = 1 + 1.f / 8192;
  *d = x, *c = -(1 + 1.f / 4096);
  epilogue<<<1, 1>>>(d, c, x);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  bad += *d != 1.f / 8192 / 8192;
  return verdict(bad);
}
