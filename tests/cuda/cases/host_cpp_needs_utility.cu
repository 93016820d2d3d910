// Build with -x c++ -std=c++11. NVIDIA's <cuda_fp16.h> brings <utility> into plain C++ files.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <cstdio>

int main() {
  int a = 1, b = 2;
  std::swap(a, b);
  const int bad = a != 2;
  printf(bad ? "FAIL: %d wrong\n" : "PASS\n", bad);
  return bad != 0;
}
