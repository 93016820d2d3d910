// What kernels in the wild do: more fragments than registers, many warps, loads from every kind of
// memory, copies through a pipeline, and lanes that count on moving together.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include "common.cuh"

using namespace nvcuda;
namespace cg = cooperative_groups;

constexpr int kWarps = 6;
constexpr int kSums = 10;

__device__ __align__(32) half weights[4 * 256];
extern __shared__ __align__(32) half staged[];
extern __shared__ __align__(32) half staged[];

// Warps do different numbers of steps, and read from different kinds of memory at the same time.
__global__ void crowd(const half* inputs, float* out) {
  const int warp = threadIdx.y;
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, staged, inputs + 512, 256 * sizeof(half));
  if (warp == 0)
    __pipeline_memcpy_async(staged + 256 + 8 * threadIdx.x, inputs + 8 * threadIdx.x, 16);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  cg::wait(block);

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[kSums];
  for (int i = 0; i < kSums; ++i) wmma::fill_fragment(sums[i], i % 2 ? threadIdx.x : 0.25f);
  for (int step = 0; step <= warp % 3; ++step) {
    const half* from = warp % 2 ? inputs : warp % 4 ? staged : weights;
    wmma::load_matrix_sync(a, from + 128 * step, 16);
    for (int i = 0; i < kSums; ++i) {
      wmma::load_matrix_sync(b, weights + 64 * i, 16);
      wmma::mma_sync(sums[i], a, b, sums[(i + step) % kSums]);
      if (i == 3 && threadIdx.x == 7) a.x[5] = sums[i].x[2];
    }
    __syncwarp();
  }
  for (int i = 0; i < kSums; ++i) {
    wmma::store_matrix_sync(out + (warp * kSums + i) * 256, sums[i], 16, wmma::mem_col_major);
  }
}

__device__ void last_steps(volatile int* sums, int lane) {
  sums[lane] += sums[lane + 32];
  sums[lane] += sums[lane + 16];
  sums[lane] += sums[lane + 8];
  sums[lane] += sums[lane + 4];
  if (lane < 2) sums[lane] = sums[lane] + sums[lane + 2];
  if (lane < 1) sums[lane] += sums[lane + 1];
}

__device__ int sum_in(cg::thread_group group, int* scratch, int value) {
  for (unsigned half_size = group.size() / 2; half_size > 0; half_size /= 2) {
    scratch[group.thread_rank()] = value;
    group.sync();
    if (group.thread_rank() < half_size) value += scratch[group.thread_rank() + half_size];
    group.sync();
  }
  return value;
}

__global__ void reductions(int* out) {
  __shared__ int sums[64];
  const int i = threadIdx.x;
  const int of_block = sum_in(cg::this_thread_block(), sums, i * i);
  const int of_tile = sum_in(cg::tiled_partition(cg::this_thread_block(), 8), sums + i / 8 * 8, i);
  __syncthreads();
  sums[i] = i * i * i;
  __syncthreads();
  if (i < 32) last_steps(sums, i);
  if (i == 0) out[0] = of_block, out[1] = sums[0];
  if (i == 40) out[2] = of_tile;
  if (i >= 20) return;
  const int from_gone = __shfl_down_sync(0xffffffff, i + 1, 8);
  atomicAdd(&out[3], from_gone);
}

int main() {
  half* inputs = zeros<half>(1024);
  float* out = zeros<float>(kWarps * kSums * 256);
  for (int i = 0; i < 1024; ++i) inputs[i] = ldexpf(float(int32_t(scramble(i))), -31 - i % 7);
  CHECK(cudaMemcpyToSymbol(weights, inputs + 8, 1000 * sizeof(half)));
  crowd<<<1, dim3(32, kWarps), 512 * sizeof(half)>>>(inputs, out);
  finish();
  printf("crowd %016llx\n", hash_of(out, kWarps * kSums * 256 * sizeof(float)));

  int* sums = zeros<int>(4);
  reductions<<<1, 64>>>(sums);
  finish();
  printf("reductions %d %d %d %d\n", sums[0], sums[1], sums[2], sums[3]);
}
