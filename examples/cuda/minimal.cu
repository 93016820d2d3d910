// One warp multiplies two 16x16 matrices: declare, load, fill, multiply, store.
#include <mma.h>

#include <cstdio>

using namespace nvcuda;

__global__ void multiply(const half* a, const half* b, float* d) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a_tile;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b_tile;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;

  wmma::load_matrix_sync(a_tile, a, 16);
  wmma::load_matrix_sync(b_tile, b, 16);
  wmma::fill_fragment(sum, 0.0f);
  wmma::mma_sync(sum, a_tile, b_tile, sum);
  wmma::store_matrix_sync(d, sum, 16, wmma::mem_row_major);
}

int main() {
  half *a, *b;
  float* d;
  cudaMallocManaged(&a, 256 * sizeof(half));
  cudaMallocManaged(&b, 256 * sizeof(half));
  cudaMallocManaged(&d, 256 * sizeof(float));
  for (int i = 0; i < 256; ++i) {
    a[i] = __float2half(1.0f / (1 + i % 37));
    b[i] = __float2half((i % 23 - 11) / 7.0f);
  }

  multiply<<<1, 32>>>(a, b, d);
  if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess) return 1;

  // Nine digits tell any two floats apart.
  for (int i = 0; i < 256; ++i) printf("%.9g%c", d[i], i % 16 == 15 ? '\n' : ' ');
  cudaFree(a);
  cudaFree(b);
  cudaFree(d);
}
