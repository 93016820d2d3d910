// mma.m8n8k4 and wmma.* as inline PTX. The numbers are small integers, so every GPU's sums are
// exact and the same; with an argument they are fractions, whose sums must be rounded.
#include <cuda_fp16.h>

#include "common.cuh"

constexpr int kSize = 32 * 40;

struct Matrices {
  half a[kSize], b[kSize], c_f16[kSize];
  float c_f32[kSize];
  uint32_t d[kSize];
};

#define FOUR(kind, x) kind(x[0]), kind(x[1]), kind(x[2]), kind(x[3])
#define EIGHT(kind, x) FOUR(kind, x), FOUR(kind, (x + 4))

// Operands 0 to 7 are D and 8 to 15 are C; FP16 takes four of each.
#define D_f16 "{%0,%1,%2,%3}"
#define D_f32 "{%0,%1,%2,%3,%4,%5,%6,%7}"
#define C_f16 "{%8,%9,%10,%11}"
#define C_f32 "{%8,%9,%10,%11,%12,%13,%14,%15}"

#define SHOW(name, kernel)                 \
  CHECK(cudaMemset(m->d, 0, sizeof m->d)); \
  kernel<<<1, 32>>>(m);                    \
  finish();                                \
  printf("%016llx %s\n", hash_of(m->d, sizeof m->d), name);

#define MMA(A, B, D, C)                                                               \
  __global__ void mma_##A##B##D##C(Matrices* m) {                                     \
    const auto words = [](const void* x) {                                            \
      return static_cast<const uint32_t*>(x) + 8 * threadIdx.x;                       \
    };                                                                                \
    const uint32_t *a = words(m->a), *b = words(m->b), *c = words(m->c_##C);          \
    uint32_t* const d = m->d + 8 * threadIdx.x;                                       \
    asm volatile("mma.sync.aligned.m8n8k4." #A "." #B "." #D ".f16.f16." #C " " D_##D \
                 ", {%16,%17}, {%18,%19}, " C_##C ";"                                 \
                 : EIGHT("+r", d)                                                     \
                 : EIGHT("r", c), "r"(a[0]), "r"(a[1]), "r"(b[0]), "r"(b[1]));        \
  }
#define SHOW_MMA(A, B, D, C) SHOW("m8n8k4." #A "." #B "." #D "." #C, mma_##A##B##D##C)
#define TYPES(X, A, B) X(A, B, f16, f16) X(A, B, f32, f16) X(A, B, f32, f32)
#define ALL_MMA(X) TYPES(X, row, row) TYPES(X, row, col) TYPES(X, col, row) TYPES(X, col, col)
ALL_MMA(MMA)

// A and C have a stride, and B and D are packed.
#define WMMA(shape, A, B, D, C)                                                                   \
  __global__ void wmma_##shape##D##C(Matrices* m) {                                               \
    uint32_t a[8] = {}, b[8] = {}, c[8] = {}, d[8] = {};                                          \
    asm volatile("wmma.load.a.sync.aligned." #A "." #shape ".f16 " D_f32 ", [%8], %9;"            \
                 : EIGHT("+r", a)                                                                 \
                 : "l"(m->a), "r"(40));                                                           \
    asm volatile("wmma.load.b.sync.aligned." #B "." #shape ".global.f16 " D_f32 ", [%8+32];"      \
                 : EIGHT("+r", b)                                                                 \
                 : "l"(m->b));                                                                    \
    asm volatile("wmma.load.c.sync.aligned." #B "." #shape "." #C " " D_##C ", [%8], 32;"         \
                 : EIGHT("+r", c)                                                                 \
                 : "l"(m->c_##C));                                                                \
    asm volatile("wmma.mma.sync.aligned." #A "." #B "." #shape "." #D "." #C " " D_##D            \
                 ", {%16,%17,%18,%19,%20,%21,%22,%23}, {%24,%25,%26,%27,%28,%29,%30,%31}, " C_##C \
                 ";"                                                                              \
                 : EIGHT("+r", d)                                                                 \
                 : EIGHT("r", c), EIGHT("r", a), EIGHT("r", b));                                  \
    asm volatile("wmma.store.d.sync.aligned." #A "." #shape "." #D " [%8], " D_##D ";"            \
                 :                                                                                \
                 : EIGHT("r", d), "l"(m->d)                                                       \
                 : "memory");                                                                     \
  }
#define SHOW_WMMA(shape, A, B, D, C) SHOW(#shape "." #A "." #B "." #D "." #C, wmma_##shape##D##C)
#define FORMS(X, shape)        \
  X(shape, row, row, f16, f16) \
  X(shape, row, col, f32, f32) \
  X(shape, col, row, f32, f16) \
  X(shape, col, col, f16, f32)
#define ALL_WMMA(X) FORMS(X, m16n16k16) FORMS(X, m32n8k16) FORMS(X, m8n32k16)
ALL_WMMA(WMMA)

int main(int argc, char**) {
  Matrices* m = zeros<Matrices>(1);
  uint32_t count = 0;
  const auto next = [&] {
    const uint32_t bits = scramble(++count);
    return argc > 1 ? int(bits) / 3e8f : float(bits % 8 + 1);
  };
  for (int i = 0; i < kSize; ++i) {
    m->a[i] = next();
    m->b[i] = next();
    m->c_f16[i] = next();
    m->c_f32[i] = next();
  }
  ALL_MMA(SHOW_MMA)
  ALL_WMMA(SHOW_WMMA)
}
