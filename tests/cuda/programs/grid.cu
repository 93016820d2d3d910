// Everything that would show the order of blocks: atomics, rounded sums and printf.
#include "common.cuh"

// Earlier blocks work longer, so that later ones would overtake them.
__global__ void race(float* sum, unsigned* tickets, int rounds) {
  __shared__ unsigned total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  uint32_t value = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned i = 0; i < rounds * (gridDim.x - blockIdx.x); ++i) value = scramble(value);
  atomicAdd(&total, value);
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (blockIdx.x % 2 == 0) printf("block %u: %08x\n", blockIdx.x, total);
  atomicAdd(sum, float(total));
  tickets[1 + blockIdx.x] = atomicAdd(tickets, 1U);
}

int main(int argc, char** argv) {
  constexpr int kBlocks = 64;
  float* sum = zeros<float>(1);
  unsigned* tickets = zeros<unsigned>(1 + kBlocks);
  race<<<kBlocks, 64>>>(sum, tickets, argc > 1 ? atoi(argv[1]) : 20);
  finish();
  printf("%a %016llx\n", *sum, hash_of(tickets, (1 + kBlocks) * sizeof *tickets));
}
