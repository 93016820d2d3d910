// A GPU's cast from float to an integer saturates, and takes NaN to 0 (PTX cvt.rzi).
#include <cmath>

#include "../programs/common.cuh"

__global__ void quantize(const float* in, int* s, unsigned* u) {
  s[threadIdx.x] = (int)in[threadIdx.x];
  u[threadIdx.x] = (unsigned)in[threadIdx.x];
}

int main() {
  float* in = zeros<float>(4);
  int* s = zeros<int>(4);
  unsigned* u = zeros<unsigned>(4);
  in[0] = 3e9f, in[1] = -2.f, in[2] = NAN, in[3] = INFINITY;
  quantize<<<1, 4>>>(in, s, u);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  const int want_s[] = {2147483647, -2, 0, 2147483647};
  const unsigned want_u[] = {3000000000u, 0, 0, 4294967295u};
  for (int i = 0; i < 4; i++) bad += (s[i] != want_s[i]) + (u[i] != want_u[i]);
  return verdict(bad);
}
