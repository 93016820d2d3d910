// Where each element of a fragment stands, and products in every shape, layout and type pair.
#include <mma.h>

#include <type_traits>

#include "common.cuh"

using namespace nvcuda::wmma;

constexpr int kLdm = 40;
constexpr int kSize = 32 * kLdm;

template <class Use, int m, int n, class T, class Layout>
__device__ void load(fragment<Use, m, n, 16, T, Layout>& to, const T* from, unsigned ldm,
                     layout_t) {
  load_matrix_sync(to, from, ldm);
}
template <int m, int n, class T>
__device__ void load(fragment<accumulator, m, n, 16, T>& to, const T* from, unsigned ldm,
                     layout_t layout) {
  load_matrix_sync(to, from, ldm, layout);
}

template <class Fragment, class T>
__global__ void read_elements(const T* matrix, layout_t layout, int* seen) {
  Fragment tile;
  load(tile, matrix, kLdm, layout);
  for (int i = 0; i < tile.num_elements; ++i) seen[threadIdx.x * 16 + i] = float(tile.x[i]);
}

// Each element holds 32 * row + column. Two lanes are spelt out, and the hash covers them all.
template <class Use, int m, int n, class T, class Layout>
void show_layout(const char* name, layout_t layout) {
  using Fragment = fragment<Use, m, n, 16, T, Layout>;
  T* matrix = zeros<T>(kSize);
  int* seen = zeros<int>(32 * 16);
  for (int i = 0; i < 1024; ++i) {
    matrix[layout == mem_row_major ? i / 32 * kLdm + i % 32 : i % 32 * kLdm + i / 32] = float(i);
  }
  read_elements<Fragment><<<1, 32>>>(matrix, layout, seen);
  finish();
  printf("%dx%dx16 %s, %s-major: %d elements, %d bytes, %016llx\n", m, n, name,
         layout == mem_row_major ? "row" : "column", int(Fragment::num_elements),
         int(sizeof(Fragment)), hash_of(seen, 32 * 16 * sizeof(int)));
  for (const int lane : {0, 13}) {
    printf("  lane %2d:", lane);
    for (int i = 0; i < Fragment::num_elements; ++i) {
      printf(" %d,%d", seen[lane * 16 + i] / 32, seen[lane * 16 + i] % 32);
    }
    printf("\n");
  }
}

// `edit` changes every element of x[], the repeats too, and each in its own way.
template <int m, int n, class LayoutA, class LayoutB, class C, class D>
__global__ void product(const half* a, const half* b, const C* c, D* d, unsigned ldm, bool edit) {
  const layout_t layout = std::is_same<LayoutA, row_major>::value ? mem_col_major : mem_row_major;
  fragment<matrix_a, m, n, 16, half, LayoutA> a_tile;
  fragment<matrix_b, m, n, 16, half, LayoutB> b_tile;
  fragment<accumulator, m, n, 16, C> c_tile;
  fragment<accumulator, m, n, 16, D> d_tile;
  load_matrix_sync(a_tile, a, ldm);
  load_matrix_sync(b_tile, b, ldm);
  load_matrix_sync(c_tile, c, ldm, layout);
  for (int i = 0; edit && i < 16; ++i) {
    a_tile.x[i] += half(i + int(threadIdx.x));
    b_tile.x[i] -= half(i);
    c_tile.x[i % 8] = float(c_tile.x[i % 8]) + i;
  }
  mma_sync(d_tile, a_tile, b_tile, c_tile);
  const auto copy = d_tile;
  mma_sync(d_tile, a_tile, b_tile, copy);
  store_matrix_sync(d, d_tile, kLdm, layout);
}

template <class T>
T* random_matrix(uint32_t seed) {
  T* matrix = zeros<T>(kSize);
  for (int i = 0; i < kSize; ++i) {
    const uint32_t bits = scramble(seed * kSize + i);
    matrix[i] = ldexpf(float(int32_t(bits)), -29 - int(bits % 16));
  }
  return matrix;
}

template <int m, int n, class LayoutA, class LayoutB, class C, class D>
void show_product() {
  const half* a = random_matrix<half>(1);
  const half* b = random_matrix<half>(2);
  const C* c = random_matrix<C>(3);
  D* d = zeros<D>(kSize);
  printf("%dx%dx16 FP%d to FP%d:", m, n, int(8 * sizeof(C)), int(8 * sizeof(D)));
  for (const int run : {0, 1, 2}) {
    product<m, n, LayoutA, LayoutB><<<1, 32>>>(a, b, c, d, run == 1 ? 0 : kLdm, run == 2);
    finish();
    printf(" %s %016llx",
           run == 0   ? "plain"
           : run == 1 ? "ldm=0"
                      : "edited",
           hash_of(d, kSize * sizeof(D)));
  }
  printf("\n");
}

template <int m, int n>
void show_shape() {
  show_layout<matrix_a, m, n, half, row_major>("A", mem_row_major);
  show_layout<matrix_a, m, n, half, col_major>("A", mem_col_major);
  show_layout<matrix_b, m, n, half, row_major>("B", mem_row_major);
  show_layout<matrix_b, m, n, half, col_major>("B", mem_col_major);
  for (const layout_t layout : {mem_row_major, mem_col_major}) {
    show_layout<accumulator, m, n, half, void>("FP16 accumulator", layout);
    show_layout<accumulator, m, n, float, void>("FP32 accumulator", layout);
  }
  show_product<m, n, row_major, col_major, float, float>();
  show_product<m, n, row_major, row_major, half, half>();
  show_product<m, n, col_major, col_major, half, float>();
  show_product<m, n, col_major, row_major, float, half>();
}

int main() {
  show_shape<16, 16>();
  show_shape<32, 8>();
  show_shape<8, 32>();
}
