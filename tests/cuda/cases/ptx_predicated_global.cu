// Guarded 16-byte loads and stores, with a predicate declared inside the statement.

#include "../programs/common.cuh"

__global__ void head(const uint4* from, uint4* to, int n) {
  const int i = threadIdx.x;
  uint4 v = make_uint4(9, 9, 9, 9);
  asm volatile("{ .reg .pred in; setp.ne.b32 in, %5, 0; @in ld.global.v4.u32 {%0,%1,%2,%3}, [%4]; }"
               : "+r"(v.x), "+r"(v.y), "+r"(v.z), "+r"(v.w)
               : "l"(from + i), "r"(int(i < n)));
  asm volatile(
      "{ .reg .pred in; setp.ne.b32 in, %5, 0; @in st.global.v4.u32 [%0], {%1,%2,%3,%4}; }" ::"l"(
          to + i),
      "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w), "r"(int(i <= n))
      : "memory");
}

int main() {
  unsigned *from = zeros<unsigned>(20), *to = zeros<unsigned>(128);
  for (int i = 0; i < 20; i++) from[i] = 100 + i;
  head<<<1, 32>>>((uint4*)from, (uint4*)to, 5);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  for (unsigned i = 0; i < 128; i++) bad += to[i] != (i < 20 ? 100 + i : i < 24 ? 9 : 0);
  return verdict(bad);
}
