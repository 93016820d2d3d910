// `misuse CASE` makes one mistake, in warp 1 of block 2. Not for a GPU: most would hang or corrupt.
#include <mma.h>

#include <string>

#include "common.cuh"

using namespace nvcuda::wmma;

#define CASE(name) if (strcmp(chosen, name) == 0)

__global__ void faulty(const char* chosen, half* tile, float* out, half* host, half* freed) {
  __shared__ half fixed[256];
  extern __shared__ half dynamic[];
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> c;
  fill_fragment(a, 1);
  fill_fragment(b, 1);
  fill_fragment(c, 0);
  if (blockIdx.x != 2 || threadIdx.x < 32) return;
  const int lane = threadIdx.x - 32;

  CASE("returned") if (lane % 16 > 2) mma_sync(c, a, b, c);
  CASE("barrier") lane == 9 ? __syncthreads() : mma_sync(c, a, b, c);
  CASE("short") mma_sync(c, a, b, c);
  CASE("two-calls") {
    if (lane < 16) load_matrix_sync(a, tile, 16);
    if (lane >= 16) load_matrix_sync(a, tile, 16);
  }
  CASE("two-types") lane < 4 ? load_matrix_sync(a, tile, 16) : load_matrix_sync(b, tile, 16);
  CASE("shuffle") lane < 30 ? void(__shfl_xor_sync(~0U, 1, 1)) : __syncthreads();
  CASE("pointers") load_matrix_sync(a, tile + lane / 31 * 8, 8);
  CASE("ldms") load_matrix_sync(a, tile, lane == 5 ? 8 : 16);
  CASE("layouts") store_matrix_sync(out, c, 16, lane == 1 ? mem_col_major : mem_row_major);
  CASE("misaligned") load_matrix_sync(a, tile + 4, 8);
  CASE("ldm-half") load_matrix_sync(a, tile, 12);
  CASE("ldm-float") store_matrix_sync(out, c, 18, mem_row_major);
  CASE("ldm-overlap") store_matrix_sync(out, c, 8, mem_col_major);
  CASE("ldm-negative") load_matrix_sync(a, tile, -16);
  CASE("load-past") load_matrix_sync(b, tile + 8, 16);
  CASE("store-past") store_matrix_sync(out, c, 20, mem_row_major);
  CASE("beyond") load_matrix_sync(a, tile + 4096, 16);
  CASE("before") load_matrix_sync(a, tile - 16, 16);
  CASE("shared") load_matrix_sync(a, fixed, 24);
  CASE("dynamic") load_matrix_sync(a, dynamic, 16);
  CASE("host") load_matrix_sync(a, host, 16);
  CASE("freed") load_matrix_sync(a, freed, 16);
  CASE("crash") freed[0] = 1;
  CASE("trap") __trap();
  CASE("nested") faulty<<<1, 1>>>(chosen, tile, out, host, freed);
  CASE("none") {
    load_matrix_sync(a, tile + 240, 0);
    load_matrix_sync(b, fixed, 16);
    store_matrix_sync(out + 240, c, 0, mem_row_major);
    store_matrix_sync(out, c, 16, mem_row_major);
  }
}

// CUDA 13 has dropped satf, so no GPU recording covers it.
template <class T>
__global__ void saturate(bool satf) {
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, T> c;
  fill_fragment(a, 1);
  fill_fragment(b, 1);
  fill_fragment(c, 1);
  c.x[0] = INFINITY;
  c.x[1] = -INFINITY;
  c.x[2] = NAN;
  mma_sync(c, a, b, c, satf);
  for (int i = 0; threadIdx.x == 0 && i < 4; ++i) printf("%g ", float(c.x[i]));
}

int main(int, char** argv) {
  const char* chosen = argv[1];
  half* tile = zeros<half>(256);
  float* out = zeros<float>(256);
  half* host = new half[256];
  half* freed = zeros<half>(256);
  // This makes the threads' stacks, so that none of them comes to lie where `freed` was.
  faulty<<<1, 64>>>(chosen, tile, out, host, freed);
  CHECK(cudaFree(freed));
  CASE("satf") {
    saturate<float><<<1, 32>>>(false);
    saturate<float><<<1, 32>>>(true);
    saturate<half><<<1, 32>>>(true);
  }
  CASE("unlaunched") faulty(chosen, tile, out, host, freed);
  CASE("on-host") __syncthreads();
  faulty<<<3, std::string(chosen) == "short" ? 48 : 64, 500>>>(chosen, tile, out, host, freed);
  printf("finished\n");
}
