// A member alias named after the template it uses: nvcc takes it, g++ wants -fpermissive.

#include "../programs/common.cuh"

template <class T>
struct View {
  T* at;
};

template <class T>
struct Tile {
  using View = View<T>;
  View view;
};

__global__ void run(float* out) {
  Tile<float> t = {{out}};
  *t.view.at = 4;
}

int main() {
  float* out = zeros<float>(8);
  run<<<1, 1>>>(out);
  int bad = cudaDeviceSynchronize() != cudaSuccess;
  bad += out[0] != 4;
  return verdict(bad);
}
