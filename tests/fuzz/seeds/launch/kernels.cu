# 1 "kernels.cu"
template <int N> __global__ void __launch_bounds__(32) k(float* x, int n = 1) {
  __shared__ float s[N][2], t;
  extern __shared__ __align__(16) char d[];
  asm volatile("bar.sync 0;" ::: "memory");
}
int main() {
  const char* text = R"x(<<<)x" "\">>>";  // k<<<1, 1>>>()
  ns::k<(1 > 2)><<<dim3(1, 2), 1'0 >> 1,
                   0>>>(&x[0], '>');
}
