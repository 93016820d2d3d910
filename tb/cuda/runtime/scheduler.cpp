#include "cuda/runtime/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "cuda/runtime/session.hpp"

uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;

namespace tessera::cuda {
namespace {

unsigned first_lane(std::uint32_t lanes) { return std::countr_zero(lanes); }

bool same_place(Site a, Site b) {
  return a.line == b.line && (a.file == b.file || std::strcmp(a.file, b.file) == 0);
}

std::string to_string(uint3 index) { return fmt::format("({},{},{})", index.x, index.y, index.z); }

}  // namespace

Scheduler& Scheduler::instance() {
  static Scheduler& scheduler = *new Scheduler;
  return scheduler;
}

Scheduler::Scheduler()
    : fibers_([] {
        Scheduler& self = instance();
        self.kernel_->thread(self.kernel_->body);
        self.suspend(&Warp::returned);
      }) {}

void Scheduler::run(const Kernel& kernel, dim3 grid, dim3 block) {
  kernel_ = &kernel;
  gridDim = grid;
  blockDim = block;
  threads_.resize(std::size_t{block.x} * block.y * block.z);
  warps_.assign((threads_.size() + kLanes - 1) / kLanes, {});
  for (unsigned i = 0; i < threads_.size(); ++i) {
    threads_[i].index = {i % block.x, i / block.x % block.y, i / block.x / block.y};
    warps_[i / kLanes].present |= 1U << i % kLanes;
  }
  for (unsigned z = 0; z < grid.z; ++z) {
    for (unsigned y = 0; y < grid.y; ++y) {
      for (unsigned x = 0; x < grid.x; ++x) {
        blockIdx = {x, y, z};
        run_block();
      }
    }
  }
}

void Scheduler::run_block() {
  for (Warp& warp : warps_) {
    warp.ready = warp.present;
    warp.returned = 0;
  }
  const unsigned together = Session::instance().warps();
  do {
    for (unsigned first = 0; first < warps_.size(); first += together) {
      run_warps(first, std::min<unsigned>(first + together, warps_.size()));
    }
  } while (release_block());
}

// Runs these warps as far as they get without the others. Their WMMA calls go to the unit together.
void Scheduler::run_warps(unsigned first, unsigned end) {
  while (true) {
    calls_.clear();
    for (unsigned warp = first; warp < end; ++warp) {
      run_lanes(warp);
      if (warps_[warp].at_matrix == kAllLanes) calls_.push_back(gather(warp));
    }
    if (calls_.empty()) return;
    Session::instance().execute(calls_);
    for (const WarpCall& call : calls_)
      std::swap(warps_[call.warp].ready, warps_[call.warp].at_matrix);
  }
}

void Scheduler::run_lanes(unsigned warp) {
  while (warps_[warp].ready != 0 || release_exchanges(warp)) switch_to_next(warp);
}

// The last lane to stop hands control back to the host.
void Scheduler::switch_to_next(unsigned warp) {
  std::uint32_t& ready = warps_[warp].ready;
  if (ready == 0) return fibers_.switch_to(Fibers::kHost);
  const unsigned next = warp * kLanes + first_lane(ready);
  ready &= ready - 1;
  threadIdx = threads_[next].index;
  fibers_.switch_to(next);
}

void Scheduler::suspend(std::uint32_t Warp::*state) {
  const unsigned self = fibers_.current();
  warps_[self / kLanes].*state |= 1U << self % kLanes;
  switch_to_next(self / kLanes);
}

Scheduler::Thread& Scheduler::running(const char* function, Site site) {
  if (!in_thread()) {
    stop(fmt::format("{}:{}: a device function was called outside a kernel", site.file, site.line));
  }
  Thread& self = threads_[fibers_.current()];
  self.function = function;
  self.site = site;
  return self;
}

void Scheduler::wait(const MatrixCall& call, Site site) {
  running(nullptr, site);
  warps_[fibers_.current() / kLanes].calls[fibers_.current() % kLanes] = &call;
  suspend(&Warp::at_matrix);
}

Exchange Scheduler::wait(const char* function, std::uint32_t mask, std::uint64_t value, Site site) {
  Thread& self = running(function, site);
  self.mask = mask;
  self.value = value;
  suspend(&Warp::at_exchange);
  const unsigned index = fibers_.current();
  return {self.mask, index % kLanes, warps_[index / kLanes].exchanged.data()};
}

Tally Scheduler::wait(bool predicate, Site site) {
  running("__syncthreads", site);
  ++arriving_.threads;
  arriving_.agreed += predicate ? 1 : 0;
  suspend(&Warp::at_barrier);
  return released_;
}

void Scheduler::yield() {
  if (in_thread()) suspend(&Warp::yielded);
}

// Lanes meet if they gave the same mask; with no mask, if they stand at the same call.
bool Scheduler::release_exchanges(unsigned warp) {
  Warp& state = warps_[warp];
  for (std::uint32_t rest = state.at_exchange; rest != 0;) {
    const Thread leader = thread(warp, first_lane(rest));
    std::uint32_t group = 0;
    for (std::uint32_t lanes = rest; lanes != 0; lanes &= lanes - 1) {
      const Thread& other = thread(warp, first_lane(lanes));
      const bool meets =
          other.mask == leader.mask && (leader.mask != 0 || same_place(other.site, leader.site));
      if (meets) group |= 1U << first_lane(lanes);
    }
    rest &= ~group;
    if ((leader.mask & state.present & ~state.returned & ~group) != 0) continue;
    for (std::uint32_t lanes = group; lanes != 0; lanes &= lanes - 1) {
      Thread& member = threads_[warp * kLanes + first_lane(lanes)];
      state.exchanged[first_lane(lanes)] = member.value;
      member.mask = group;
    }
    state.at_exchange &= ~group;
    state.ready |= group;
  }
  return state.ready != 0;
}

// Called when no thread is ready. False if all have returned. As on a V100, a barrier does not
// wait for threads that have.
bool Scheduler::release_block() {
  const auto release = [&](std::uint32_t Warp::*state) {
    for (Warp& warp : warps_) warp.ready = std::exchange(warp.*state, 0);
    return std::ranges::any_of(warps_, [](const Warp& warp) { return warp.ready != 0; });
  };
  if (release(&Warp::yielded)) return true;
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    if ((warps_[warp].at_matrix | warps_[warp].at_exchange) != 0) fail_stuck(warp);
  }
  released_ = std::exchange(arriving_, {});
  return release(&Warp::at_barrier);
}

WarpCall Scheduler::gather(unsigned warp) const {
  WarpCall call;
  call.warp = warp;
  call.lanes = warps_[warp].calls;
  for (unsigned lane = 1; lane < kLanes; ++lane) {
    if (!same_place(thread(warp, 0).site, thread(warp, lane).site)) fail_stuck(warp);
  }
  try {
    check(call);
  } catch (const Error& error) {
    fail(warp, 0, error.what());
  }
  return call;
}

std::string Scheduler::describe_thread() const {
  return fmt::format("kernel {}, block {}, warp {}, thread {}", kernel_->name, to_string(blockIdx),
                     fibers_.current() / kLanes, to_string(threadIdx));
}

std::string Scheduler::describe_call(unsigned warp, unsigned lane) const {
  const Thread& waiting = thread(warp, lane);
  const char* function =
      waiting.function != nullptr ? waiting.function : function_name(*warps_[warp].calls[lane]);
  return fmt::format("{} at {}:{}", function, waiting.site.file, waiting.site.line);
}

void Scheduler::fail(unsigned warp, unsigned lane, std::string_view cause) const {
  throw Error(fmt::format("kernel {}, block {}, warp {}, {}: {}", kernel_->name,
                          to_string(blockIdx), warp, describe_call(warp, lane), cause));
}

void Scheduler::fail_stuck(unsigned warp) const {
  const Warp& state = warps_[warp];
  const unsigned lane = first_lane(state.at_matrix != 0 ? state.at_matrix : state.at_exchange);
  const Thread& stuck = thread(warp, lane);
  std::uint32_t missing = 0;
  for (unsigned other = 0; other < kLanes; ++other) {
    const bool came = state.at_matrix != 0 ? (state.at_matrix >> other & 1) != 0 &&
                                                 same_place(thread(warp, other).site, stuck.site)
                                           : (state.at_exchange >> other & 1) != 0 &&
                                                 thread(warp, other).mask == stuck.mask;
    if (!came) missing |= 1U << other;
  }
  if (state.at_matrix == 0) missing &= stuck.mask & state.present & ~state.returned;

  const unsigned first = first_lane(missing);
  std::string reason = "has returned";
  if ((state.present >> first & 1) == 0) {
    reason = fmt::format("does not exist, as the block has {} threads", threads_.size());
  } else if ((state.returned >> first & 1) == 0) {
    reason = "waits at " + describe_call(warp, first);
  }
  fail(warp, lane, fmt::format("{} never arrived: lane {} {}", name_lanes(missing), first, reason));
}

}  // namespace tessera::cuda
