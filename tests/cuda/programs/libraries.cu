// cuBLAS and cuRAND. cuBLAS gets small integers, so that its order of summing does not show.
#include <cublas_v2.h>
#include <curand_kernel.h>

#include <cmath>

#include "common.cuh"

constexpr int kM = 19, kN = 24, kK = 37, kLeading = 40, kBatches = 3;
constexpr int kStride = kLeading * kLeading;

template <class T>
T* integers(uint32_t seed) {
  T* values = zeros<T>(kBatches * kStride);
  for (int i = 0; i < kBatches * kStride; ++i) values[i] = float(scramble(seed + 3 * i) % 4 + 1);
  return values;
}

// `call` takes the operations, alpha, A, B, beta and C.
template <class In, class Out, class Scalar, class Call>
void show_product(const char* name, Call call) {
  printf("%s:", name);
  for (int form = 0; form < 4; ++form) {
    const Scalar alpha = 2.0f, beta = float(form);
    Out* c = integers<Out>(2);
    if (form == 0) c[0] = NAN;  // with a beta of zero, C is not read
    const cublasStatus_t status = call(cublasOperation_t(form % 2), cublasOperation_t(form / 2),
                                       &alpha, integers<In>(0), integers<In>(1), &beta, c);
    finish();
    printf(" %d %016llx", status, hash_of(c, kBatches * kStride * sizeof(Out)));
  }
  printf("\n");
}

#define SHOW(In, Out, Scalar, function, ...)                                                 \
  show_product<In, Out, Scalar>(                                                             \
      #function " " #In " " #Out,                                                            \
      [&](cublasOperation_t op_a, cublasOperation_t op_b, const Scalar* alpha, In* a, In* b, \
          const Scalar* beta,                                                                \
          Out* c) { return function(handle, op_a, op_b, kM, kN, kK, alpha, __VA_ARGS__); })
#define PLAIN a, kLeading, b, kLeading, beta, c, kLeading
#define STRIDED a, kLeading, kStride, b, kLeading, 0, beta, c, kLeading, kStride, kBatches
#define TYPED(in, out) a, in, kLeading, b, in, kLeading, beta, c, out, kLeading

void cublas() {
  cublasHandle_t handle;
  cublasCreate(&handle);
  SHOW(half, half, half, cublasHgemm, PLAIN);
  SHOW(float, float, float, cublasSgemm, PLAIN);
  SHOW(double, double, double, cublasDgemm, PLAIN);
  SHOW(half, half, half, cublasHgemmStridedBatched, STRIDED);
  SHOW(float, float, float, cublasSgemmStridedBatched, STRIDED);
  SHOW(half, float, float, cublasSgemmEx, TYPED(CUDA_R_16F, CUDA_R_32F));
  SHOW(half, half, float, cublasGemmEx, TYPED(CUDA_R_16F, CUDA_R_16F), CUBLAS_COMPUTE_32F,
       CUBLAS_GEMM_DEFAULT);
  SHOW(half, float, float, cublasGemmEx, TYPED(CUDA_R_16F, CUDA_R_32F), CUDA_R_32F,
       CUBLAS_GEMM_DEFAULT_TENSOR_OP);
  SHOW(half, float, float, cublasGemmStridedBatchedEx, a, CUDA_R_16F, kLeading, kStride, b,
       CUDA_R_16F, kLeading, kStride, beta, c, CUDA_R_32F, kLeading, kStride, kBatches,
       CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  cublasDestroy(handle);
}

__global__ void draw(unsigned* words, float* uniform) {
  curandState state;
  curand_init(0x123456789abcULL, threadIdx.x * 1000, threadIdx.x, &state);
  words[threadIdx.x] = curand(&state);
  uniform[threadIdx.x] = curand_uniform(&state);
}

// Normal numbers pass through the GPU's own logarithm and sine, so their last bits are not shown.
void curand() {
  constexpr int kCount = 10000;
  unsigned* words = zeros<unsigned>(kCount);
  float* floats = zeros<float>(kCount);
  double* doubles = zeros<double>(kCount);
  const auto show = [](const char* name, const auto* values, bool exact = true) {
    finish();
    printf("%s: %016llx", name, exact ? hash_of(values, kCount * sizeof *values) : 0);
    for (const int i : {0, 1, 2, 4096, 8192, kCount - 1}) printf(" %.3f", double(values[i]));
    printf("\n");
  };
  draw<<<1, 64>>>(words, floats);
  show("curand", words);
  show("curand_uniform", floats);

  curandGenerator_t generator;
  const auto restart = [&] {
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandSetPseudoRandomGeneratorSeed(generator, 1337);
  };
  restart();
  curandGenerate(generator, words, kCount);
  show("words", words);
  curandGenerateUniform(generator, floats, kCount);
  show("then uniform", floats);
  curandSetGeneratorOffset(generator, 5000);
  curandGenerateUniform(generator, floats, kCount);
  show("uniform at an offset", floats);
  restart();
  curandGenerateUniformDouble(generator, doubles, kCount);
  show("uniform doubles", doubles);
  restart();
  curandGenerateNormal(generator, floats, kCount, 1, 2);
  show("normal", floats, false);
  curandGenerateNormal(generator, floats, kCount, 1, 2);
  show("normal again", floats, false);
  restart();
  curandGenerateNormalDouble(generator, doubles, kCount, 1, 2);
  show("normal doubles", doubles, false);
}

int main() {
  cublas();
  curand();
}
