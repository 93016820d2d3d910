// WMMA calls as warp instructions. A thread may touch fragment.x[] at any time, so every result is
// read back at once, and an operand is written to the registers only if it differs from them.
#include <algorithm>
#include <cstring>
#include <limits>

#include "cuda/runtime/register_file.hpp"
#include "cuda/runtime/unit.hpp"

namespace tessera::cuda {
namespace {

using Resident = RegisterFile::Resident;

// Calls that run together. The device's memory is a window on the program's, which they share.
struct Batch {
  std::vector<const WarpCall*> calls;
  std::span<std::byte> window;
  std::uintptr_t region = 0;

  bool admit(const WarpCall& call) {
    if (window.empty()) {
      window = call.tile;
      region = call.region.start;
    } else if (!call.tile.empty()) {
      const std::span joined(std::min(window.data(), call.tile.data()),
                             std::max(&window.back(), &call.tile.back()) + 1);
      const bool fits = joined.size() <= std::numeric_limits<std::uint32_t>::max();
      if (call.region.start != region || !fits) return false;
      window = joined;
    }
    calls.push_back(&call);
    return true;
  }
};

class DeviceUnit : public Unit {
 public:
  explicit DeviceUnit(std::unique_ptr<Device> device)
      : device_(std::move(device)),
        files_(device_->geometry().total_warps(), RegisterFile(device_->geometry().registers)) {}

  unsigned warps() const override { return files_.size(); }

  Counters execute(std::span<const WarpCall> calls) override {
    std::vector<Batch> batches;
    for (const WarpCall& call : calls) {
      const auto admits = [&](Batch& batch) { return batch.admit(call); };
      if (std::ranges::none_of(batches, admits)) batches.emplace_back().admit(call);
    }
    Counters counters;
    for (const Batch& batch : batches) counters += run(batch);
    return counters;
  }

 private:
  unsigned slot(const WarpCall& call) const { return call.warp % warps(); }

  Counters run(const Batch& batch) {
    Listing listing;
    std::vector<Resident*> results;
    results.reserve(batch.calls.size());
    for (const WarpCall* call : batch.calls) results.push_back(issue(*call, batch.window, listing));
    const Counters counters = device_->run(listing, batch.window);

    for (std::size_t i = 0; i < results.size(); ++i) {
      if (results[i] == nullptr) continue;
      const WarpCall& call = *batch.calls[i];
      const std::vector<Register>& values = results[i]->values = listing.at(slot(call)).reads;
      for (unsigned lane = 0; lane < kLanes; ++lane) {
        auto* const x = static_cast<std::byte*>(call.lanes[lane]->d);
        for (std::size_t r = 0; r < values.size(); ++r) std::memcpy(x + 4 * r, &values[r][lane], 4);
      }
    }
    return counters;
  }

  // Returns the fragment that the call's reads will give, if there is one.
  Resident* issue(const WarpCall& call, std::span<std::byte> window, Listing& listing) {
    Instruction instruction = to_instruction(call.common());
    if (instruction.op == Opcode::mma) {
      const auto [a, b, c] = instruction.sources();
      instruction.a = supply(call, &MatrixCall::a, a, listing);
      instruction.b = supply(call, &MatrixCall::b, b, listing);
      instruction.c = supply(call, &MatrixCall::c, c, listing);
    } else {
      instruction.address = call.tile.data() - window.data();
    }
    Resident* result = nullptr;
    if (instruction.op == Opcode::store) {
      instruction.d = supply(call, &MatrixCall::d, instruction.fragment(), listing);
    } else {
      result = &files_[slot(call)].place(call.common().d, instruction.fragment());
      instruction.d = result->fragment.base;
    }

    for (unsigned lane = 0; lane < kLanes; ++lane)
      listing.add(slot(call), {instruction, 1U << lane});
    for (unsigned r = 0; result != nullptr && r < result->fragment.registers(); ++r) {
      listing.add(slot(call), Instruction::read_reg(instruction.d + r));
    }
    return result;
  }

  // Sees to it that the lanes' elements are in registers, and returns the first of those.
  template <class Pointer>
  std::uint8_t supply(const WarpCall& call, Pointer MatrixCall::*elements, Fragment fragment,
                      Listing& listing) {
    std::vector<Register> values(fragment.registers());
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      const auto* x = static_cast<const std::byte*>(call.lanes[lane]->*elements);
      for (std::size_t r = 0; r < values.size(); ++r) std::memcpy(&values[r][lane], x + 4 * r, 4);
    }
    Resident& resident = files_[slot(call)].place(call.common().*elements, fragment);
    const std::uint8_t base = resident.fragment.base;
    if (resident.values == values) return base;

    const Instruction fill = Instruction::fill(resident.fragment, values[0][0]);
    Register filled;
    filled.fill(fill.address);
    if (values == std::vector(values.size(), filled)) {
      listing.add(slot(call), fill);
    } else {
      for (std::size_t r = 0; r < values.size(); ++r) {
        listing.add(slot(call),
                    {.instruction = Instruction::write_reg(base + r), .data = values[r]});
      }
    }
    resident.values = std::move(values);
    return base;
  }

  std::unique_ptr<Device> device_;
  std::vector<RegisterFile> files_;  ///< one for each of the device's warps
};

}  // namespace

std::unique_ptr<Unit> make_device_unit(std::unique_ptr<Device> device) {
  return std::make_unique<DeviceUnit>(std::move(device));
}

}  // namespace tessera::cuda
