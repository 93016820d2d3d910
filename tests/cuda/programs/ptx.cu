// Scalar PTX, on corner cases and random operands. Prints a hash of each statement's results, or
// with an argument the results themselves.
#include <cstring>

#include "common.cuh"

constexpr int kThreads = 1024;
constexpr int kMostStatements = 256;

struct Result {
  char text[240];
  uint64_t bits[kThreads];
};

// The types of asm's constraints, which give the macros below their arguments.
using h = uint16_t;
using r = uint32_t;
using l = uint64_t;
using f = float;
using d = double;

template <class T>
__device__ T from_bits(uint64_t bits) {
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

// The first 512 threads take every triple of eight corners.
template <class T>
__device__ __noinline__ T operand(int index) {
  const uint64_t corners[][8] = {
      {0, 0x8000, 0x3c00, 0xc100, 0x0003, 0x7bff, 0x7c00, 0xffff},
      {0, 0x80000000, 0x3f800000, 0xc0200000, 17, 0x7f7fffff, 0x7f800000, 0xffffffff},
      {0, 1ULL << 63, 0x3ffULL << 52, 0xc004ULL << 48, 33, ~0ULL >> 1, 0x7ffULL << 52, ~0ULL}};
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread < 512) return from_bits<T>(corners[sizeof(T) / 4][thread >> 3 * index & 7]);
  const uint64_t random = uint64_t{scramble(thread * 8 + index)} << 32 | scramble(~thread - index);
  if (thread % 2 == 0) return from_bits<T>(random);
  return T(0.5) != 0 ? T(int(random) / 65536.0) : T(random % 70);
}

// A double's NaN keeps a payload, which is the host's here.
template <class T>
__device__ __noinline__ void keep(Result*& next, const char* text, T value) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; thread == 0 && text[i] != 0; ++i) next->text[i] = text[i];
  if (sizeof value < 8 || value == value) memcpy(&next->bits[thread], &value, sizeof value);
  ++next;
}

#define RUN(Out, In, text)                                                        \
  {                                                                               \
    Out result = 0;                                                               \
    asm volatile(text                                                             \
                 : "+" #Out(result)                                               \
                 : #In(In##_a), #In(In##_b), #In(In##_c), "r"(r_b), "l"(scratch), \
                   "r"(shared_address)                                            \
                 : "memory");                                                     \
    keep(next, text, result);                                                     \
  }
#define ONE(Out, In, name) RUN(Out, In, name " %0, %1;")
#define TWO(Out, In, name) RUN(Out, In, name " %0, %1, %2;")
#define THREE(Out, In, name) RUN(Out, In, name " %0, %1, %2, %3;")
#define TEST(In, name) RUN(r, In, "{ .reg .pred p; " name " p, %1, %2; selp.u32 %0, 1, 0, p; }")
#define ATOMIC(T, name, bits) \
  RUN(T, T, "st." bits " [%5], %1; atom." name " %0, [%5], %2; ld." bits " %0, [%5];")
#define OPERANDS(T) const T T##_a = operand<T>(0), T##_b = operand<T>(1), T##_c = operand<T>(2)

// clang-format off
__global__ void run(Result* next, uint4* memory) {
  __shared__ uint4 shared[64];
  const uint4* const scratch = memory + blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned shared_address = __cvta_generic_to_shared(shared + threadIdx.x);
  OPERANDS(h); OPERANDS(r); OPERANDS(l); OPERANDS(f); OPERANDS(d);

  // Integers.
  TWO(h, h, "add.s16") TWO(r, r, "sub.u32") TWO(l, l, "add.s64") ONE(r, r, "neg.s32")
  TWO(r, r, "add.sat.s32") TWO(r, r, "sub.sat.s32")
  ONE(r, r, "abs.s32") TWO(r, r, "min.s32") TWO(r, r, "max.u32") TWO(h, h, "min.s16")
  TWO(r, r, "mul.lo.s32") TWO(r, r, "mul.hi.s32") TWO(l, l, "mul.hi.u64") TWO(l, l, "mul.hi.s64")
  TWO(l, r, "mul.wide.s32") TWO(r, h, "mul.wide.u16") THREE(r, r, "mad.lo.s32")
  THREE(r, r, "mad.hi.u32") RUN(l, r, "mad.wide.s32 %0, %1, %2, -5;")
  TWO(r, r, "mul24.lo.s32") TWO(r, r, "mul24.lo.u32") THREE(r, r, "mad24.lo.s32")
  RUN(r, r, "or.b32 %0, %2, 1; div.u32 %0, %1, %0;") RUN(r, r, "rem.s32 %0, %1, 7;")
  RUN(l, l, "div.s64 %0, %1, -3;") THREE(r, r, "sad.s32")
  THREE(r, r, "dp4a.s32.u32") THREE(r, r, "dp4a.u32.u32") THREE(r, r, "dp4a.s32.s32")

  // Bits.
  TWO(r, r, "and.b32") TWO(l, l, "or.b64") TWO(h, h, "xor.b16") ONE(r, r, "not.b32")
  ONE(r, r, "cnot.b32") RUN(r, r, "lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) | 0xaa;")
  TWO(r, r, "shl.b32") TWO(r, r, "shr.s32") TWO(r, r, "shr.u32") RUN(l, l, "shr.s64 %0, %1, %4;")
  THREE(r, r, "shf.l.wrap.b32") THREE(r, r, "shf.r.wrap.b32") THREE(r, r, "shf.l.clamp.b32")
  THREE(r, r, "shf.r.clamp.b32") THREE(r, r, "prmt.b32") THREE(r, r, "bfe.u32")
  THREE(r, r, "bfe.s32") RUN(r, r, "bfi.b32 %0, %1, %2, %3, 9;") ONE(r, r, "bfind.u32")
  ONE(r, r, "bfind.s32") ONE(r, l, "bfind.s64") ONE(r, l, "popc.b64") ONE(r, r, "clz.b32")
  ONE(r, l, "clz.b64") ONE(r, r, "brev.b32") ONE(l, l, "brev.b64")
  RUN(r, h, "mov.b32 %0, {%1, %2};") RUN(r, l, "{ .reg .b32 low; mov.b64 {low, %0}, %1; }")

  // Floating point.
  TWO(f, f, "add.rn.f32") TWO(f, f, "add.rz.ftz.f32") TWO(f, f, "sub.rm.f32")
  TWO(f, f, "mul.rp.f32") TWO(f, f, "mul.rn.sat.f32") TWO(f, f, "div.rn.f32")
  THREE(f, f, "fma.rn.f32") THREE(f, f, "fma.rz.f32") THREE(f, f, "mad.rn.ftz.f32")
  ONE(f, f, "rcp.rn.f32") ONE(f, f, "sqrt.rz.f32") ONE(f, f, "abs.f32") ONE(f, f, "neg.f32")
  TWO(f, f, "min.f32") TWO(f, f, "max.ftz.f32") TWO(f, f, "copysign.f32")
  RUN(f, f, "fma.rn.f32 %0, %1, 0f3FC00000, -2.5;")
  TWO(d, d, "add.rn.f64") TWO(d, d, "mul.rn.f64") TWO(d, d, "div.rn.f64") THREE(d, d, "fma.rn.f64")
  ONE(d, d, "sqrt.rn.f64") ONE(d, d, "rcp.rn.f64") TWO(d, d, "max.f64")
  TWO(h, h, "add.rn.f16") TWO(h, h, "mul.rn.ftz.f16") THREE(h, h, "fma.rn.sat.f16")
  ONE(h, h, "neg.f16") TWO(r, r, "sub.rn.f16x2") TWO(r, r, "mul.rn.f16x2")
  THREE(r, r, "fma.rn.f16x2")

  // Conversions.
  ONE(h, f, "cvt.rn.f16.f32") ONE(h, f, "cvt.rz.f16.f32") ONE(h, f, "cvt.rm.f16.f32")
  ONE(f, h, "cvt.f32.f16") ONE(f, d, "cvt.rp.f32.f64") ONE(d, f, "cvt.f64.f32")
  ONE(r, f, "cvt.rzi.s32.f32") ONE(r, f, "cvt.rni.u32.f32") ONE(l, f, "cvt.rmi.s64.f32")
  ONE(r, f, "cvt.rni.sat.s8.f32") ONE(r, h, "cvt.rpi.s32.f16") ONE(f, f, "cvt.rni.f32.f32")
  ONE(f, f, "cvt.sat.f32.f32") ONE(f, r, "cvt.rn.f32.s32") ONE(f, l, "cvt.rz.f32.u64")
  ONE(h, r, "cvt.rn.f16.s32") ONE(r, l, "cvt.u32.u64") ONE(l, r, "cvt.s64.s32")
  ONE(r, r, "cvt.s32.s8") ONE(r, r, "cvt.sat.u8.s32")

  // Predicates and branches.
  TEST(r, "setp.eq.b32") TEST(r, "setp.ne.u32") TEST(r, "setp.lt.s32") TEST(l, "setp.ge.u64")
  TEST(r, "setp.hi.u32") TEST(f, "setp.ne.f32") TEST(f, "setp.le.ftz.f32") TEST(f, "setp.gtu.f32")
  TEST(f, "setp.equ.f32") TEST(d, "setp.nan.f64") TEST(h, "setp.gt.f16")
  TWO(r, r, "set.lt.u32.s32") TWO(f, f, "set.ge.f32.f32") TWO(r, f, "set.neu.s32.f32")
  RUN(r, r, "{ .reg .pred p<3>; setp.ne.u32 p0, %3, 0; setp.lt.and.s32 p1|p2, %1, %2, !p0; "
            "@p1 mov.u32 %0, 5; @!p2 add.u32 %0, %0, 2; xor.pred p0, p0, p2; @p0 not.b32 %0, %0; }")
  RUN(r, r, "{ .reg .pred more; .reg .u32 n; and.b32 n, %1, 7; again: add.u32 %0, %0, %2; "
            "setp.gt.u32 more, n, 0; sub.u32 n, n, 1; @more bra again; }")

  // Between lanes.
  RUN(r, r, "shfl.sync.up.b32 %0, %1, 3, 0x1800, -1;")
  RUN(r, r, "shfl.sync.bfly.b32 %0, %1, 5, 31, 0xffffffff;")
  RUN(r, r, "shfl.sync.idx.b32 %0, %1, %2, 0x101f, -1;")
  RUN(f, f, "{ .reg .pred p; shfl.sync.down.b32 %0|p, %1, 4, 0x101f, -1; @!p mov.f32 %0, 1.0; }")
  RUN(r, r, "{ .reg .pred p; setp.lt.s32 p, %1, %2; vote.sync.ballot.b32 %0, !p, -1; }")
  RUN(r, r, "{ .reg .pred p; setp.ne.u32 p, %3, 0; vote.sync.any.pred p, p, -1; "
            "selp.u32 %0, 1, 2, p; }")
  RUN(r, r, "match.any.sync.b32 %0, %1, -1;") RUN(r, r, "bar.warp.sync -1; activemask.b32 %0;")
  RUN(r, r, "mov.u32 %0, %%laneid;") RUN(r, r, "mov.u32 %0, %%lanemask_le;")
  RUN(r, r, "mov.u32 %0, %%lanemask_gt;") RUN(r, r, "mov.u32 %0, %%ctaid.x;")
  RUN(r, r, "st.shared.u32 [%6], %1; bar.sync 1, 64; xor.b32 %0, %6, 0; "
            "ld.shared.u32 %0, [%0]; barrier.sync 0;")

  // Memory.
  RUN(r, r, "st.global.v4.u32 [%5], {%1, %2, %3, 7}; ld.global.s8 %0, [%5+5];")
  RUN(f, f, "st.shared.v2.f32 [%6+8], {%1, %2}; ld.volatile.shared.f32 %0, [%6+12];")
  RUN(l, h, "{ .reg .u64 a; cvt.u64.u32 a, %6; cvta.shared.u64 a, a; "
            "st.v4.b16 [a], {%1, %2, %3, %1}; ld.shared.u64 %0, [%6]; }")
  ATOMIC(r, "add.u32", "b32") ATOMIC(r, "min.s32", "b32") ATOMIC(l, "max.u64", "b64")
  ATOMIC(r, "inc.u32", "b32") ATOMIC(r, "dec.u32", "b32") ATOMIC(l, "xor.b64", "b64")
  ATOMIC(r, "exch.b32", "b32") ATOMIC(r, "add.noftz.f16x2", "b32")
  RUN(r, r, "st.u32 [%5], %1; atom.cas.b32 %0, [%5], %2, %3; red.global.or.b32 [%5], 64; "
            "membar.gl; ld.global.cg.u32 %0, [%5];")
}
// clang-format on

int main(int argc, char**) {
  Result* results = zeros<Result>(kMostStatements);
  run<<<kThreads / 64, 64>>>(results, zeros<uint4>(kThreads));
  finish();
  for (const Result* result = results; result->text[0] != 0; ++result) {
    printf("%016llx %s\n", hash_of(result->bits, sizeof result->bits), result->text);
    for (int i = 0; argc > 1 && i < kThreads; ++i) {
      printf("  %d: %llx\n", i, static_cast<unsigned long long>(result->bits[i]));
    }
  }
}
