// half, half2, intrinsics, shuffles and votes: a hash of each over many operands.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>

#include "common.cuh"

namespace cg = cooperative_groups;

constexpr int kCount = 1 << 16;
constexpr unsigned kAll = 0xffffffff;

// clang-format off
#define ARITHMETIC(X) \
  X(__half2float(a)) X(__float2half(f)) X(__float2half_rz(f)) X(__float2half_ru(f)) \
  X(__float2half_rd(f)) X(__double2half(double(f) * (1 + 1e-12))) X(__int2half_rn(n)) \
  X(__int2half_rz(n)) X(__uint2half_ru(u >> u % 32)) X(__ll2half_rd(n)) X(__half2int_rn(a)) \
  X(__half2uint_rz(a)) X(__half2short_rd(a)) X(__half2ushort_ru(a)) X(__half2ll_rn(a)) \
  X(__half2ull_rz(a)) X(a + b) X(a - b) X(a * b) X(a / b) X(-a) X(__habs(a)) X(__hfma(a, b, c)) \
  X(__hadd_sat(a, b)) X(__hmul_sat(a, b)) X(__hfma_sat(a, b, c)) X(__hfma_relu(a, b, c)) \
  X(__hmax(a, b)) X(__hmin(a, b)) X(hsqrt(a)) X(hrcp(a)) X(hrint(a)) X(hceil(a)) X(hfloor(a)) \
  X(htrunc(a)) X(a == b) X(a != b) X(a < b) X(a >= b) X(__hne(a, b)) X(__hneu(a, b)) \
  X(__hltu(a, b)) X(__hisnan(a)) X(__hisinf(a)) X(v + w) X(v * w) X(__h2div(v, w)) \
  X(__hfma2(v, w, v)) X(__hmax2(v, w)) X(__hgt2(v, w)) X(__hble2(v, w)) X(v == w) X(v != w) \
  X(__floats2half2_rn(f, -f)) X(__half22float2(v)) X(__lowhigh2highlow(v)) \
  X(__highs2half2(v, w)) X(__float2int_rn(f)) X(__float2uint_rd(f)) X(__float2ll_ru(f)) \
  X(__saturatef(f)) X(__popc(u)) X(__clz(n)) X(__ffs(n)) X(__brev(u)) \
  X(__byte_perm(u, i, scramble(u) & 0x7777)) X(__funnelshift_l(u, n, i)) \
  X(__funnelshift_r(u, n, i)) X(__mulhi(u, n)) X(__umulhi(u, n)) X(__mul24(u, n)) X(min(n, u)) \
  X(max(n, 5)) X(__dp4a(int(u), n, 7)) X(__fadd_rz(f, a)) X(__fsub_rd(f, a)) X(__fmul_ru(f, a)) \
  X(__fdiv_rn(f, a)) X(__fmaf_rz(a, b, f)) X(__frcp_rd(f)) X(__fsqrt_ru(f)) X(__int2float_rz(n)) \
  X(__ll2float_rd(1LL * n * u)) X(__double2float_rz(u / 3.0))
#define COLLECTIVES(X) \
  X(__shfl_sync(kAll, u, n)) X(__shfl_sync(kAll, f, i + 3, 8)) X(__shfl_up_sync(kAll, u, 3)) \
  X(__shfl_up_sync(kAll, v, 5, 16)) X(__shfl_down_sync(kAll, 1.5 * u, 7)) \
  X(__shfl_down_sync(kAll, a, 1, 4)) X(__shfl_xor_sync(kAll, u, 21)) \
  X(__shfl_xor_sync(kAll, u, 9, 8)) X(__shfl_xor_sync(0xffff << (i & 16), u, 5)) \
  X(i % 2 ? __ballot_sync(0xaaaaaaaa, n > 0) : __ballot_sync(0x55555555, n < 0)) \
  X(__any_sync(kAll, u % 64 == 0)) X(__all_sync(kAll, u % 64)) X(__match_any_sync(kAll, u % 4)) \
  X(__reduce_add_sync(kAll, u)) X(__reduce_min_sync(kAll, n)) X(__syncthreads_count(u % 3)) \
  X(__syncthreads_or(u % 128 == 0)) X(__syncthreads_and(u % 128)) X(tile.shfl_down(u, 2)) \
  X(tile.ballot(n > 0)) X(tile.meta_group_rank()) X(cg::reduce(tile, n, cg::greater<int>()))
// clang-format on

#define NAME(...) #__VA_ARGS__,
const char* const kNames[] = {ARITHMETIC(NAME) COLLECTIVES(NAME)};
constexpr int kRows = sizeof kNames / sizeof *kNames;

template <class T>
__device__ __noinline__ void keep(uint64_t*& slot, T value) {
  memcpy(slot, &value, sizeof value);
  slot += kCount;
}

// `a` takes every value. `f` lies around FP16's range, and is often a tie.
__global__ void evaluate(uint64_t* results) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned u = scramble(i);
  const int n = int(u) >> u % 32;
  const half a = __ushort_as_half(i);
  const half b = __ushort_as_half(u % 4 == 0 ? i ^ (u & 0x8010) : u >> 16);
  const half c = __ushort_as_half(scramble(u));
  const half2 v = __halves2half2(a, c), w = __halves2half2(b, i % 2 ? c : a);
  const unsigned exponent = i % 64 == 0 ? 255 : 98 + i % 64;
  const float f = __uint_as_float((u & (i & 64 ? 0x807ff000 : 0x807fffff)) | exponent << 23);
  const auto tile = cg::tiled_partition<8>(cg::this_thread_block());
  uint64_t* slot = results + i;
#define KEEP(...) keep(slot, __VA_ARGS__);
  ARITHMETIC(KEEP)
  COLLECTIVES(KEEP)
}

int main() {
  uint64_t* results = zeros<uint64_t>(kRows * kCount);
  evaluate<<<kCount / 128, 128>>>(results);
  finish();
  for (int row = 0; row < kRows; ++row) {
    printf("%016llx %s\n", hash_of(results + row * kCount, kCount * sizeof(uint64_t)), kNames[row]);
  }
}
