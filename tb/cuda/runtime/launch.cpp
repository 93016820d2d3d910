// kernel.h's entry points: launches, and the places where a thread waits.
#include <fmt/format.h>

#include <csignal>
#include <mutex>
#include <utility>

#include "cuda/runtime/api.hpp"
#include "cuda/runtime/scheduler.hpp"
#include "cuda/runtime/session.hpp"

namespace tessera::cuda {
namespace {

thread_local const Launch* current_launch = nullptr;

// While this lives, a thread that crashes is named.
class CrashReporter {
 public:
  CrashReporter() {
    static std::array<char, 256 << 10> spare;  // the thread's own stack may be what ran out
    const stack_t stack{.ss_sp = spare.data(), .ss_flags = 0, .ss_size = spare.size()};
    sigaltstack(&stack, &old_stack_);
    struct sigaction action {};
    action.sa_handler = report;
    action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &action, &old_[i]);
  }
  CrashReporter(const CrashReporter&) = delete;
  CrashReporter& operator=(const CrashReporter&) = delete;
  ~CrashReporter() {
    for (std::size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &old_[i], nullptr);
    sigaltstack(&old_stack_, nullptr);
  }

 private:
  static constexpr std::array kSignals{SIGSEGV, SIGFPE};

  // The fault is in the kernel's own code, so the C library is in a fit state.
  static void report(int signal) {
    if (!Scheduler::instance().in_thread()) return;
    stop(Scheduler::instance().describe_thread() +
         (signal == SIGFPE ? ": an integer was divided by zero"
                           : ": an illegal or misaligned address was used, or the stack ran out"));
  }

  stack_t old_stack_{};
  std::array<struct sigaction, kSignals.size()> old_{};
};

bool within(dim3 size, const int (&limits)[3]) {
  const auto fits = [](unsigned count, unsigned limit) { return count >= 1 && count <= limit; };
  return fits(size.x, limits[0]) && fits(size.y, limits[1]) && fits(size.z, limits[2]);
}

// As on a GPU, a bad launch does nothing and leaves an error. Few programs look, so we say it too.
bool accept(const Launch& launch, const char* kernel) {
  static const cudaDeviceProp kDevice;
  const auto refuse = [&](cudaError_t error, const std::string& cause) {
    note(fmt::format("warning: kernel {} was not launched: {}", kernel, cause));
    record(error);
    return false;
  };
  const auto& [grid, block, shared, outer] = launch;
  if (!within(grid, kDevice.maxGridSize) || !within(block, kDevice.maxThreadsDim) ||
      block.x * block.y * block.z > Fibers::kCount) {
    return refuse(cudaErrorInvalidConfiguration,
                  fmt::format("a grid of {}x{}x{} blocks of {}x{}x{} threads is empty or too large",
                              grid.x, grid.y, grid.z, block.x, block.y, block.z));
  }
  if (shared > dynamic_shared_limit()) {
    return refuse(cudaErrorInvalidValue,
                  fmt::format("{} bytes of dynamic shared memory are over the limit of {}, which "
                              "cudaFuncSetAttribute raises",
                              shared, dynamic_shared_limit()));
  }
  return true;
}

}  // namespace

Launch::Launch(dim3 blocks, dim3 threads, size_t shared_bytes, cudaStream_t /*stream*/)
    : grid(blocks),
      block(threads),
      shared(shared_bytes),
      outer(std::exchange(current_launch, this)) {}

Launch::~Launch() { current_launch = outer; }

void run_kernel(const Kernel& kernel) {
  static std::recursive_mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  Scheduler& scheduler = Scheduler::instance();
  if (scheduler.in_thread()) {
    stop(scheduler.describe_thread() + ": launching a kernel from a kernel is not supported");
  }
  if (current_launch == nullptr) {
    stop(fmt::format("kernel {} was called without <<<grid, block>>>", kernel.name));
  }
  if (!accept(*current_launch, kernel.name)) return;
  try {
    const CrashReporter reporter;
    Memory::instance().resize_dynamic_shared(current_launch->shared);
    Session::instance().count_launch();
    scheduler.run(kernel, current_launch->grid, current_launch->block);
  } catch (const HardwareError& error) {
    stop(error.what(), 1);
  } catch (const std::exception& error) {
    stop(error.what());
  }
}

Tally block_barrier(bool predicate, Site site) {
  return Scheduler::instance().wait(predicate, site);
}

Exchange exchange(const char* function, uint32_t mask, uint64_t value, Site site) {
  return Scheduler::instance().wait(function, mask, value, site);
}

void yield() { Scheduler::instance().yield(); }

void converge() {
  if (Scheduler::instance().in_thread()) exchange("a volatile store", 0, 0, Site());
}

void matrix_call(const MatrixCall& call, Site site) { Scheduler::instance().wait(call, site); }

void trap(Site site) {
  const Scheduler& scheduler = Scheduler::instance();
  stop(fmt::format("{}: __trap at {}:{}",
                   scheduler.in_thread() ? scheduler.describe_thread() : "host", site.file,
                   site.line));
}

}  // namespace tessera::cuda
