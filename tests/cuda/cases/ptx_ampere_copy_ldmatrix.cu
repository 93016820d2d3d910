// Build with -arch=sm_80 (not V100 code): cp.async, then ldmatrix.

#include "../programs/common.cuh"

__global__ void block8x8(const unsigned* in, unsigned* out) {
  __shared__ __align__(16) unsigned s[32];
  const unsigned l = threadIdx.x, row = (unsigned)__cvta_generic_to_shared(s) + l % 8 * 16;
  if (l < 8)
    asm volatile("cp.async.ca.shared.global [%0], [%1], 16;" ::"r"(row), "l"(in + 4 * l)
                 : "memory");
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(out[l]) : "r"(row));
}

int main() {
  unsigned *in = zeros<unsigned>(32), *out = zeros<unsigned>(32);
  for (int i = 0; i < 32; i++) in[i] = 70001 * i;
  block8x8<<<1, 32>>>(in, out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  for (int i = 0; i < 32; i++) bad += out[i] != in[i];
  return verdict(bad);
}
