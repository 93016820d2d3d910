// Sums an array on the Tensor Core. A matrix of ones times a tile gives the tile's column sums in
// every row; shuffles and shared memory add up the rest.
#include <mma.h>

#include <cstdio>

using namespace nvcuda;

constexpr int kCount = 1 << 15;
constexpr int kBlocks = 4;
constexpr int kWarps = 4;  // in each block

__global__ void sum_tiles(const half* values, int count, float* block_sums) {
  extern __shared__ __align__(32) float columns[][16 * 16];
  const int warp = threadIdx.x / warpSize, lane = threadIdx.x % warpSize;

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> ones;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> tile;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::fill_fragment(ones, __float2half(1.0f));
  wmma::fill_fragment(sums, 0.0f);
  for (int i = (blockIdx.x * kWarps + warp) * 256; i < count; i += gridDim.x * kWarps * 256) {
    wmma::load_matrix_sync(tile, values + i, 16);
    wmma::mma_sync(sums, ones, tile, sums);
  }
  wmma::store_matrix_sync(columns[warp], sums, 16, wmma::mem_row_major);
  __syncthreads();

  if (warp != 0) return;
  float sum = 0;
  for (int other = lane / 16; other < kWarps; other += 2) sum += columns[other][lane % 16];
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  }
  // An atomicAdd here would make the last bits depend on which block finishes first.
  if (lane == 0) block_sums[blockIdx.x] = sum;
}

int main() {
  half* values;
  float* block_sums;
  cudaMallocManaged(&values, kCount * sizeof(half));
  cudaMallocManaged(&block_sums, kBlocks * sizeof(float));
  double exact = 0;
  for (int i = 0; i < kCount; ++i) {
    values[i] = __float2half(ldexpf(i * 7919 % 4001 - 1000, -(i % 23)));
    exact += __half2float(values[i]);
  }

  sum_tiles<<<kBlocks, kWarps * 32, kWarps * 256 * sizeof(float)>>>(values, kCount, block_sums);
  if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess) return 1;

  double total = 0;
  for (int block = 0; block < kBlocks; ++block) {
    printf("block %d: %.9g\n", block, block_sums[block]);
    total += block_sums[block];
  }
  printf("total: %.12g\nexact: %.12g\n", total, exact);
  cudaFree(values);
  cudaFree(block_sums);
}
