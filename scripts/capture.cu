// Records corner cases of a GPU's Tensor Core as a vector file, for `tessera verify`:
//
//     nvcc -arch=sm_70 scripts/capture.cu -o capture      (the GPU's own sm_NN)
//     ./capture [RANDOM-CASES [SEED]] > gpu.txt
//
// Each line is one element of a 16x16x16 mma_sync. The directed sections aim at what
// docs/numerics.md lists as not measured; the random ones cover all four type pairs.
#include <mma.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

using namespace nvcuda;

namespace {

constexpr int kDepth = 16;
constexpr uint16_t kMinus = 0x8000;

struct Case {
  uint16_t a[kDepth];
  uint16_t b[kDepth];
  uint32_t c;  // an FP16 lies in the low half
  uint32_t d;
};
using Cases = std::vector<Case>;

// One warp for each case. It is row 0 of A, column 0 of B and the corner of C; the rest is zero.
template <class C, class D>
__global__ void run_cases(Case* cases) {
  __shared__ __align__(32) half a[256], b[256];
  __shared__ __align__(32) C c[256];
  __shared__ __align__(32) D d[256];
  Case& mine = cases[blockIdx.x];
  for (int i = threadIdx.x; i < 256; i += warpSize) {
    a[i] = __ushort_as_half(i < kDepth ? mine.a[i] : 0);
    b[i] = __ushort_as_half(i < kDepth ? mine.b[i] : 0);
    const uint32_t bits = i == 0 ? mine.c : 0;
    memcpy(static_cast<void*>(&c[i]), &bits, sizeof(C));
  }
  __syncwarp();

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a_tile;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b_tile;
  wmma::fragment<wmma::accumulator, 16, 16, 16, C> c_tile;
  wmma::fragment<wmma::accumulator, 16, 16, 16, D> d_tile;
  wmma::load_matrix_sync(a_tile, a, 16);
  wmma::load_matrix_sync(b_tile, b, 16);
  wmma::load_matrix_sync(c_tile, c, 16, wmma::mem_row_major);
  wmma::mma_sync(d_tile, a_tile, b_tile, c_tile);
  wmma::store_matrix_sync(d, d_tile, 16, wmma::mem_row_major);
  __syncwarp();
  if (threadIdx.x == 0) memcpy(&mine.d, d, sizeof(D));
}

void check(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "capture: %s\n", cudaGetErrorString(error));
  exit(1);
}

template <class C, class D>
void record(const char* title, Cases cases) {
  if (cases.empty()) return;
  const size_t bytes = cases.size() * sizeof(Case);
  Case* device;
  check(cudaMalloc(&device, bytes));
  check(cudaMemcpy(device, cases.data(), bytes, cudaMemcpyHostToDevice));
  run_cases<C, D><<<cases.size(), 32>>>(device);
  check(cudaGetLastError());
  check(cudaMemcpy(cases.data(), device, bytes, cudaMemcpyDeviceToHost));
  check(cudaFree(device));

  printf("# %s; C FP%d, D FP%d\n", title, int(8 * sizeof(C)), int(8 * sizeof(D)));
  for (const Case& one : cases) {
    for (const uint16_t a : one.a) printf("%04x ", a);
    for (const uint16_t b : one.b) printf("%04x ", b);
    printf("%0*x %0*x\n", int(2 * sizeof(C)), one.c, int(2 * sizeof(D)), one.d);
  }
}

uint16_t half_power(int exponent) {
  return exponent >= -14 ? (exponent + 15) << 10 : 1 << (exponent + 24);
}

// Makes product k equal to 2^exponent, for an exponent from -48 to 30.
void set_product(Case& one, int k, int exponent, uint16_t sign = 0) {
  one.a[k] = half_power(exponent / 2) | sign;
  one.b[k] = half_power(exponent - exponent / 2);
}

// Two huge products cancel, and wipe out the small ones that are added before both are in.
Cases block_order() {
  Cases cases;
  for (int first = 0; first < kDepth; ++first) {
    for (int second = first + 1; second < kDepth; ++second) {
      Case one{};
      for (int k = 0; k < kDepth; ++k) set_product(one, k, -k);
      set_product(one, first, 30);
      set_product(one, second, 30, kMinus);
      cases.push_back(one);
    }
  }
  return cases;
}

// A negative sum that is too small for FP16, beside each zero of C's type.
Cases negative_underflow(uint32_t minus_zero) {
  Cases cases;
  for (const int k : {0, kDepth - 1}) {
    for (const int exponent : {-24, -25, -26, -30, -40, -48}) {
      for (const uint32_t c : {0U, minus_zero}) {
        Case one{};
        set_product(one, k, exponent, kMinus);
        one.c = c;
        cases.push_back(one);
      }
    }
  }
  return cases;
}

// 2^leading, a product that shrinks until alignment drops it, and c. With half of FP16's last
// place in front, the small product decides a tie; with a subnormal c, it shows c's exponent.
Cases fading_term(int leading, uint32_t c) {
  Cases cases;
  for (const int k : {0, kDepth - 2}) {
    for (int exponent = leading - 1; exponent >= -48 && exponent > leading - 30; --exponent) {
      for (const uint16_t sign : {uint16_t{0}, kMinus}) {
        Case one{};
        set_product(one, k, leading);
        set_product(one, k + 1, exponent, sign);
        one.c = c;
        cases.push_back(one);
      }
    }
  }
  return cases;
}

// Mostly near `centre`, so that terms meet and cancel; sometimes at an edge of the format.
uint32_t random_number(std::mt19937& random, int exponent_bits, int fraction_bits, int centre) {
  const int top = (1 << exponent_bits) - 1;
  const uint32_t ones = (1U << fraction_bits) - 1;
  const uint32_t fractions[] = {0, 1, ones, uint32_t(random() & ones), uint32_t(random() & ones)};
  uint32_t fraction = fractions[random() % 5];
  int exponent = top / 2 + centre + int(random() % 5) - 2;
  exponent = exponent < 0 ? 0 : exponent >= top ? top - 1 : exponent;
  const uint32_t kind = random() % 512;
  if (kind < 2) exponent = top;
  if (kind >= 2 && kind < 96) exponent = 0;
  if (kind % 2 == 0 && kind < 128) fraction = 0;
  return ((random() & 1) << exponent_bits | exponent) << fraction_bits | fraction;
}

Cases random_cases(std::mt19937& random, size_t count, bool c_is_half) {
  Cases cases(count);
  for (Case& one : cases) {
    const int centre = int(random() % 24) - 15;
    for (int k = 0; k < kDepth; ++k) {
      one.a[k] = random_number(random, 5, 10, centre);
      one.b[k] = random_number(random, 5, 10, centre);
      if (k > 0 && random() % 4 == 0) {  // nearly cancel an earlier product
        const int other = random() % k;
        one.a[k] = one.a[other] ^ kMinus;
        one.b[k] = one.b[other] ^ random() % 2;
      }
    }
    one.c = c_is_half ? random_number(random, 5, 10, 2 * centre)
                      : random_number(random, 8, 23, 2 * centre);
  }
  return cases;
}

unsigned long argument(int argc, char** argv, int index, unsigned long fallback) {
  if (index >= argc) return fallback;
  char* end;
  const unsigned long value = strtoul(argv[index], &end, 10);
  if (argc <= 3 && end != argv[index] && *end == '\0' && value <= 10000000) return value;
  fprintf(stderr, "usage: capture [RANDOM-CASES [SEED]], each up to 10000000\n");
  exit(2);
}

}  // namespace

int main(int argc, char** argv) {
  const unsigned long count = argument(argc, argv, 1, 1000);
  const unsigned long seed = argument(argc, argv, 2, 1);
  cudaDeviceProp gpu;
  int version;
  check(cudaGetDeviceProperties(&gpu, 0));
  check(cudaRuntimeGetVersion(&version));
  printf("# Recorded by scripts/capture.cu %lu %lu on %s (sm_%d%d, CUDA %d.%d).\n", count, seed,
         gpu.name, gpu.major, gpu.minor, version / 1000, version % 1000 / 10);
  if (gpu.major == 7 && gpu.minor == 5) {
    printf("# Turing is not one of Tessera's generations: choose one with --arch.\n");
  } else {
    printf("# arch: %s\n", gpu.major == 7 ? "volta" : gpu.major == 8 ? "ampere" : "hopper");
  }

  record<float, float>("The order of the blocks", block_order());
  record<half, half>("A negative sum that rounds to zero", negative_underflow(kMinus));
  record<float, half>("A negative sum that rounds to zero", negative_underflow(0x80000000));
  record<half, half>("The floor of the common exponent", fading_term(-25, 0));
  record<half, float>("Whether a subnormal C is normalised", fading_term(-26, 1));
  record<float, half>("Whether the result is rounded once", fading_term(-11, 0x3f800000));

  std::mt19937 random(seed);
  record<float, float>("Random corner cases", random_cases(random, count, false));
  record<half, half>("Random corner cases", random_cases(random, count, true));
  record<half, float>("Random corner cases", random_cases(random, count, true));
  record<float, half>("Random corner cases", random_cases(random, count, false));
  if (fflush(stdout) == 0 && !ferror(stdout)) return 0;
  perror("capture: standard output");
  return 1;
}
