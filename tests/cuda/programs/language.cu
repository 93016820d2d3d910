// The forms of launch, kernel and shared variable, and the runtime calls with their errors.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <device_launch_parameters.h>

#include <iostream>
#include <memory>

#include "common.cuh"

#define SHOW(...) (finish(), std::cout << #__VA_ARGS__ " = " << (__VA_ARGS__) << std::endl)
#define ERROR_OF(...) (std::cout << #__VA_ARGS__ ": " << cudaGetErrorName(__VA_ARGS__) << std::endl)
#define LAUNCH(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

__constant__ int table[4];
__device__ int counter = 5;
__managed__ int result;
extern __shared__ int at_file_scope[];

template <class T>
struct Pair {
  T first, second;
};

namespace outer {
template <int kAdd, class T>
__global__ void __launch_bounds__(64, 2) add(T value, int scale = 1) {
  atomicAdd(&result, (kAdd + int(value)) * scale);
}
}  // namespace outer

__global__ void overloaded(int* pointer) { result = pointer == nullptr; }
__global__ void overloaded(Pair<int> pair, float f) { result = pair.first * pair.second + f; }
extern "C" __global__ void declared_first(int step);

// Every thread has its own parameters.
extern "C" __global__ void declared_first(int step) {
  step += threadIdx.x;
  __syncthreads();
  atomicMax(&result, step + table[2] + counter);
}

static __global__ void indices() {
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  atomicXor(&result, scramble(block * 1000 + thread + __shfl_sync(__activemask(), thread, 0)));
}

template <class T, class... More>
__global__ void shared_forms(More... more) {
  extern __shared__ __align__(16) unsigned char bytes[];
  static __shared__ Pair<T> pairs[1 << 6], single;
  __shared__ alignas(64) volatile int flag;
  __shared__ union {
    int whole;
    char part[4];
  } both;
  const int extras[] = {more...};
  if (threadIdx.x >= 64) return;
  reinterpret_cast<int*>(bytes)[threadIdx.x] = threadIdx.x * extras[1];
  pairs[63 - threadIdx.x].first = threadIdx.x;
  if (threadIdx.x == 40) flag = both.whole = single.second = 3;
  __syncthreads();
  if (threadIdx.x == 0)
    result = at_file_scope[50] + pairs[1].first + flag + both.part[0] + single.second;
}

__global__ void locked(int* lock) {
  if (threadIdx.x % 32 != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  const int before = atomicAdd(&result, 0);
  __nanosleep(10);
  atomicExch(&result, before + 1);
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void speak() {
#pragma unroll
  for (int i = 0; i < 2; ++i) printf("%s says <<<%d, %.2f>>> __shared__\n", __func__, i, 0.5f);
}

int side_effect(int value) {
  outer::add<100><<<1, 1>>>(0);
  return value;
}

void launches() {
  // clang-format off
  outer::add<1><<<2, 3>>>(2.5f);
  SHOW(result);
  ::outer::add<(4 > 2), char> << <dim3(1, 2), 8 >> 1, 0, 0 >> > ('a', 2);
  SHOW(result);
  if (result > 0) outer::add<1 << 4, int>
      <<<1,
         side_effect(2)>>>
      (side_effect(1));
  else overloaded<<<1, 1>>>(nullptr);
  // clang-format on
  SHOW(result);
  LAUNCH(overloaded, NULL);
  SHOW(result);
  overloaded<<<1, 1>>>({6, 7}, 1);
  SHOW(result);
  void (*kernels[])(int) = {declared_first};
  const int values[] = {1, 2, 30, 4};
  CHECK(cudaMemcpyToSymbol(table, values, sizeof values));
  kernels[0]<<<1, 100>>>(1000);
  SHOW(result);
  indices<<<{2, 3, 2}, dim3(4, 8, 2)>>>();
  SHOW(result);
  shared_forms<short><<<2, 96, 256>>>(1, 2);
  SHOW(result);
  locked<<<3, 128>>>(zeros<int>(1));
  SHOW(result);
  speak<<<1, 1>>>();
  finish();
}

void runtime_calls() {
  cudaStream_t stream;
  cudaEvent_t start, end;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  CHECK(cudaEventRecord(start, stream));
  char *device, *pinned;
  size_t pitch;
  CHECK(cudaMallocPitch(&device, &pitch, 4, 3));
  CHECK(cudaMallocHost(&pinned, 16));
  CHECK(cudaMemcpy2D(device, pitch, "abcdefghijk", 4, 4, 3, cudaMemcpyHostToDevice));
  CHECK(cudaMemsetAsync(device + pitch, '-', 2, stream));
  CHECK(cudaMemcpy2DAsync(pinned, 4, device, pitch, 4, 3, cudaMemcpyDeviceToHost, stream));
  CHECK(cudaEventRecord(end, stream));
  CHECK(cudaEventSynchronize(end));
  float time = -1;
  CHECK(cudaEventElapsedTime(&time, start, end));
  SHOW(time > 0);
  SHOW(pinned);
  int copy = 0;
  CHECK(cudaMemcpyFromSymbol(&copy, table, sizeof copy, 12));
  SHOW(copy);
  SHOW(sizeof(float3) + 100 * alignof(int2) + 10000 * alignof(ushort4));

  ERROR_OF(cudaMemcpyToSymbol(table, pinned, 16, 4));
  ERROR_OF(cudaMemset(device, 0, 1 << 30));
  ERROR_OF(cudaFree(&copy));
  ERROR_OF(cudaSetDevice(99));
  ERROR_OF(cudaMalloc(&device, size_t{1} << 50));
  ERROR_OF(cudaPeekAtLastError());
  ERROR_OF(cudaGetLastError());
  ERROR_OF(cudaGetLastError());
  indices<<<1, 1025>>>();
  std::cout << "too many threads: " << (cudaGetLastError() != cudaSuccess) << std::endl;
  indices<<<1, 32, 64 << 10>>>();
  ERROR_OF(cudaGetLastError());
  ERROR_OF(cudaFuncSetAttribute(indices, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  ERROR_OF(cudaGetLastError());
  ERROR_OF(cudaFuncSetAttribute(indices, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
  indices<<<1, 32, 64 << 10, stream>>>();
  ERROR_OF(cudaGetLastError());
  CHECK(cudaStreamDestroy(stream));
  CHECK(cudaEventDestroy(start));
  CHECK(cudaFreeHost(pinned));
}

int main() {
  launches();
  runtime_calls();
  CHECK(cudaDeviceReset());
}
