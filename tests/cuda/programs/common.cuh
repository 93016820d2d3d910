// What the test programs share. They are ordinary CUDA, and print the same on a GPU.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                         \
  do {                                                                      \
    const cudaError_t error = (call);                                       \
    if (error != cudaSuccess) {                                             \
      printf("%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(error)); \
      exit(1);                                                              \
    }                                                                       \
  } while (false)

inline void finish() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

template <class T>
T* zeros(size_t count) {
  T* memory;
  CHECK(cudaMallocManaged(&memory, count * sizeof(T)));
  CHECK(cudaMemset(memory, 0, count * sizeof(T)));
  finish();
  return memory;
}

inline __host__ __device__ uint32_t scramble(uint32_t x) {
  for (int round = 0; round < 3; ++round) x = (x ^ x >> 15) * 0x2c1b3c6d + 0x9e3779b9;
  return x ^ x >> 16;
}

inline unsigned long long hash_of(const void* data, size_t bytes) {
  unsigned long long hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < bytes; ++i)
    hash = (hash ^ static_cast<const uint8_t*>(data)[i]) * 0x100000001b3;
  return hash;
}

inline int verdict(int wrong) {
  printf(wrong != 0 ? "FAIL: %d wrong\n" : "PASS\n", wrong);
  return wrong != 0;
}
