// Drives any Verilated model that has tc_dot's ports: the RTL, or a netlist made from it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "device/device.hpp"
#include "model/dot.hpp"
#include "sim/dot_unit.hpp"
#include "sim/simulation.hpp"

namespace tessera {

/// tc_arith_pkg::DotLatency.
constexpr std::size_t kDotLatency = 10;

template <class Model, Arch kArch, bool kTraced = false>
class DotDriver final : public DotUnit {
 public:
  explicit DotDriver(const SimOptions& options) : sim_(options.seed, options.trace) {
    sim_->valid_i = 0;
    sim_.reset();
  }

  std::vector<Scalar> run(std::span<const DotJob> jobs) override {
    std::vector<Scalar> sums;
    sums.reserve(jobs.size());
    for (const DotJob& job : jobs) {
      if (job.a.size() != job.b.size()) throw Error("a dot product needs as many b as a");
      sums.push_back(chain_input(kArch, job.c, job.d));
    }

    // A block needs the one before it, so each pass takes the next block of every unfinished job.
    std::vector<std::size_t> unfinished(jobs.size());
    std::iota(unfinished.begin(), unfinished.end(), 0);
    for (std::size_t k = 0; !unfinished.empty(); k += kProducts) {
      std::erase_if(unfinished, [&](std::size_t job) { return jobs[job].a.size() <= k; });
      pass(jobs, unfinished, k, sums);
    }

    for (std::size_t job = 0; job < jobs.size(); ++job) {
      if (sums[job].format != jobs[job].d) sums[job] = convert(sums[job], jobs[job].d);
    }
    return sums;
  }

 private:
  static constexpr std::size_t kProducts = info(kArch).products;

  static Format chain(const DotJob& job) { return chain_format(job.c.format, job.d); }

  /// One block from `values[k]` on, padded with zeros.
  template <class Port>
  static void put(Port& port, std::span<const Half> values, std::size_t k) {
    const auto at = [&](std::size_t i) -> std::uint32_t {
      return k + i < values.size() ? values[k + i].bits : 0;
    };
    const auto word = [&](std::size_t i) { return at(2 * i) | at(2 * i + 1) << 16; };
    if constexpr (kProducts == 4) {
      port = word(0) | std::uint64_t{word(1)} << 32;
    } else {
      for (std::size_t i = 0; i < kProducts / 2; ++i) port[i] = word(i);
    }
  }

  void pass(std::span<const DotJob> jobs, std::span<const std::size_t> order, std::size_t k,
            std::span<Scalar> sums) {
    if (order.empty()) return;
    for (std::size_t cycle = 0; cycle < order.size() + kDotLatency; ++cycle) {
      const bool due = cycle >= kDotLatency;
      if ((sim_->valid_o != 0) != due) throw HardwareError("the dot unit's latency is wrong");
      if (due) {
        const std::size_t job = order[cycle - kDotLatency];
        sums[job] = {chain(jobs[job]), sim_->d_o};
      }
      sim_->valid_i = cycle < order.size();
      if (cycle < order.size()) {
        const std::size_t job = order[cycle];
        put(sim_->a_i, jobs[job].a, k);
        put(sim_->b_i, jobs[job].b, k);
        sim_->c_i = sums[job].bits;
        sim_->c_fp32_i = sums[job].format == Format::fp32;
        sim_->d_fp32_i = chain(jobs[job]) == Format::fp32;
      }
      sim_.tick();
    }
  }

  Simulation<Model, kTraced> sim_;
};

}  // namespace tessera
