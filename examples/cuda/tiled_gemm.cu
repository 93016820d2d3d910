// C = alpha * A * B + beta * C, with tiles of A and B staged in shared memory.
// Usage: tiled_gemm [N], for N x N matrices; N is a multiple of 64.
#include <mma.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

using namespace nvcuda;

constexpr int kTile = 64;   // a block's share of C is kTile x kTile
constexpr int kDepth = 32;  // of the slices of A and B in shared memory
constexpr int kPad = 8;     // spreads the rows over the banks
constexpr int kThreads = 128;

// Copies a slice, 16 bytes at a time.
template <int kRows, int kCols>
__device__ void stage(half (*to)[kCols + kPad], const half* from, int n) {
  for (int i = 8 * threadIdx.x; i < kRows * kCols; i += 8 * kThreads) {
    const int row = i / kCols, col = i % kCols;
    *reinterpret_cast<int4*>(&to[row][col]) = *reinterpret_cast<const int4*>(from + row * n + col);
  }
}

// Each of the four warps computes a quarter of the tile, as 2 x 2 fragments.
__global__ void __launch_bounds__(kThreads)
    gemm(int n, float alpha, const half* a, const half* b, float beta, float* c) {
  __shared__ __align__(32) half a_slice[kTile][kDepth + kPad];
  __shared__ __align__(32) half b_slice[kDepth][kTile + kPad];
  const int warp = threadIdx.x / warpSize;
  const int top = warp / 2 * 32, left = warp % 2 * 32;

  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[2][2];
  for (auto& row : sums) {
    for (auto& sum : row) wmma::fill_fragment(sum, 0.0f);
  }

  for (int k0 = 0; k0 < n; k0 += kDepth) {
    stage<kTile, kDepth>(a_slice, a + blockIdx.y * kTile * n + k0, n);
    stage<kDepth, kTile>(b_slice, b + k0 * n + blockIdx.x * kTile, n);
    __syncthreads();
    for (int k = 0; k < kDepth; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a_tiles[2];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b_tiles[2];
      for (int i = 0; i < 2; ++i) {
        wmma::load_matrix_sync(a_tiles[i], &a_slice[top + 16 * i][k], kDepth + kPad);
        wmma::load_matrix_sync(b_tiles[i], &b_slice[k][left + 16 * i], kTile + kPad);
      }
      for (int i = 0; i < 2; ++i) {
        for (int j = 0; j < 2; ++j) wmma::mma_sync(sums[i][j], a_tiles[i], b_tiles[j], sums[i][j]);
      }
    }
    __syncthreads();
  }

  for (int i = 0; i < 2; ++i) {
    for (int j = 0; j < 2; ++j) {
      float* home =
          c + (blockIdx.y * kTile + top + 16 * i) * n + blockIdx.x * kTile + left + 16 * j;
      wmma::fragment<wmma::accumulator, 16, 16, 16, float> tile;
      wmma::load_matrix_sync(tile, home, n, wmma::mem_row_major);
      // With fmaf written out, no compiler has a choice of what to fuse.
      for (int e = 0; e < tile.num_elements; ++e) {
        tile.x[e] = fmaf(alpha, sums[i][j].x[e], beta * tile.x[e]);
      }
      wmma::store_matrix_sync(home, tile, n, wmma::mem_row_major);
    }
  }
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(1);
}

// Numbers from -1 to 1 on the device, the same on every machine.
template <class T>
T* random_matrix(int n, uint32_t seed) {
  std::vector<T> host(size_t(n) * n);
  for (T& value : host) {
    seed = seed * 1664525 + 1013904223;
    value = T(int32_t(seed) / 2147483648.0f);
  }
  T* device;
  check(cudaMalloc(&device, host.size() * sizeof(T)));
  check(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 128;
  if (n <= 0 || n % kTile != 0) {
    fprintf(stderr, "N must be a multiple of %d\n", kTile);
    return 2;
  }
  half* a = random_matrix<half>(n, 1);
  half* b = random_matrix<half>(n, 2);
  float* c = random_matrix<float>(n, 3);

  gemm<<<dim3(n / kTile, n / kTile), kThreads>>>(n, 1.1f, a, b, -0.3f, c);
  check(cudaGetLastError());

  std::vector<float> result(size_t(n) * n);
  check(cudaMemcpy(result.data(), c, result.size() * sizeof(float), cudaMemcpyDeviceToHost));
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, a word at a time
  for (const float value : result) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits) * 0x100000001b3;
  }
  printf("C[0][0] = %.9g\nC[%d][%d] = %.9g\n", result.front(), n - 1, n - 1, result.back());
  printf("hash of all bits: %016llx\n", static_cast<unsigned long long>(hash));
  check(cudaFree(a));
  check(cudaFree(b));
  check(cudaFree(c));
}
