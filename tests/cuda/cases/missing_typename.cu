// nvcc needs no `typename` before a dependent type that is being constructed.
#include "../programs/common.cuh"

template <class T>
struct Traits {
  using Value = T;
};

template <class T>
__device__ T make(float x) {
  return Traits<T>::Value(x);
}

__global__ void run(float* out) { *out = make<int>(2.5f); }

int main() {
  float* out = zeros<float>(1);
  run<<<1, 1>>>(out);
  finish();
  return verdict(*out != 2);
}
