// Runs a grid: one block after another, with a fiber for each thread. A thread runs until it must
// wait for others, so every run of a program takes the same course.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "cuda/runtime/fibers.hpp"
#include "cuda/runtime/warp_call.hpp"

namespace tessera::cuda {

class Scheduler {
 public:
  /// The one instance, which is never destroyed.
  static Scheduler& instance();

  /// Throws an Error, naming the place, if the kernel misuses a warp-wide call.
  void run(const Kernel& kernel, dim3 grid, dim3 block);

  bool in_thread() const { return fibers_.current() != Fibers::kHost; }
  /// The running thread, for a message.
  std::string describe_thread() const;

  // Where the running thread waits; see kernel.h.
  void wait(const MatrixCall& call, Site site);
  Exchange wait(const char* function, std::uint32_t mask, std::uint64_t value, Site site);
  Tally wait(bool predicate, Site site);
  void yield();

 private:
  struct Thread {
    uint3 index{};
    const char* function = nullptr;  ///< of an exchange
    Site site;
    std::uint32_t mask = 0;  ///< the lanes that an exchange asks for, and then those that came
    std::uint64_t value = 0;
  };

  /// Each lane that exists is in one of these masks, or is running.
  struct Warp {
    std::uint32_t ready = 0;
    std::uint32_t at_matrix = 0;
    std::uint32_t at_exchange = 0;
    std::uint32_t at_barrier = 0;
    std::uint32_t yielded = 0;
    std::uint32_t returned = 0;

    std::uint32_t present = 0;
    std::array<const MatrixCall*, kLanes> calls{};
    std::array<std::uint64_t, kLanes> exchanged{};
  };

  Scheduler();

  void run_block();
  void run_warps(unsigned first, unsigned end);
  void run_lanes(unsigned warp);
  void switch_to_next(unsigned warp);
  void suspend(std::uint32_t Warp::*state);
  Thread& running(const char* function, Site site);

  bool release_exchanges(unsigned warp);
  bool release_block();
  WarpCall gather(unsigned warp) const;

  const Thread& thread(unsigned warp, unsigned lane) const {
    return threads_[warp * kLanes + lane];
  }
  std::string describe_call(unsigned warp, unsigned lane) const;
  [[noreturn]] void fail(unsigned warp, unsigned lane, std::string_view cause) const;
  [[noreturn]] void fail_stuck(unsigned warp) const;

  Fibers fibers_;
  const Kernel* kernel_ = nullptr;
  std::vector<Thread> threads_;
  std::vector<Warp> warps_;
  std::vector<WarpCall> calls_;
  Tally arriving_{};
  Tally released_{};
};

}  // namespace tessera::cuda
