// Shared memory through 32-bit addresses, which must survive being truncated and added to.

#include "../programs/common.cuh"

__global__ void reverse(unsigned* out) {
  __shared__ __align__(16) unsigned s[64];
  const unsigned base = (unsigned)__cvta_generic_to_shared(s), l = threadIdx.x;
  asm volatile("st.shared.v2.u32 [%0], {%1, %2};" ::"r"(base + 8 * l), "r"(2 * l), "r"(2 * l + 1)
               : "memory");
  __syncthreads();
  unsigned v;
  asm volatile("ld.shared.u32 %0, [%1+4];" : "=r"(v) : "r"(base + 8 * (31 - l)) : "memory");
  out[l] = v + s[l];
}

int main() {
  unsigned* out = zeros<unsigned>(32);
  reverse<<<1, 32>>>(out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  for (unsigned i = 0; i < 32; i++) bad += out[i] != 63 - i;
  return verdict(bad);
}
