#include "cuda/runtime/memory.hpp"

#include <link.h>
#include <sys/mman.h>

#include <array>

#include "tessera_cuda/kernel.h"

namespace tessera::cuda {
namespace {

constexpr std::size_t kMarginUnit = 1 << 20;  // whole pages, and more than any shared memory

std::uintptr_t address(const volatile void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

// __device__ variables are the program's own static data.
std::optional<Region> find_variables(const void* pointer) {
  Region found{.kind = Region::Kind::variables, .start = address(pointer)};
  const auto search = [](dl_phdr_info* image, std::size_t /*size*/, void* data) {
    Region& region = *static_cast<Region*>(data);
    for (unsigned i = 0; i < image->dlpi_phnum; ++i) {
      const auto& segment = image->dlpi_phdr[i];
      const std::uintptr_t start = image->dlpi_addr + segment.p_vaddr;
      if (segment.p_type != PT_LOAD || region.start - start >= segment.p_memsz) continue;
      region.start = start;
      region.size = segment.p_memsz;
      return 1;
    }
    return 0;
  };
  return dl_iterate_phdr(search, &found) != 0 ? std::optional(found) : std::nullopt;
}

}  // namespace

bool Region::holds(const void* pointer, std::size_t bytes) const {
  const std::size_t offset = address(pointer) - start;
  return offset <= size && bytes <= size - offset;
}

std::string_view Region::name() const {
  constexpr std::array<std::string_view, 5> kNames{
      "a device allocation", "registered host memory", "a __shared__ variable",
      "the launch's dynamic shared memory", "the program's static data"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Memory& Memory::instance() {
  static Memory& memory = *new Memory;
  return memory;
}

Memory::Memory()
    : dynamic_shared_(
          static_cast<char*>(map({.kind = Region::Kind::dynamic_shared, .margin = kMarginUnit}))) {}

// Pages that are never touched cost nothing, so the margins can be generous.
void* Memory::map(Region region) {
  void* base = mmap(nullptr, region.size + 2 * region.margin, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED) return nullptr;
  region.start = address(base) + region.margin;
  regions_[address(base)] = region;
  return static_cast<char*>(base) + region.margin;
}

void* Memory::allocate(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (bytes > cudaDeviceProp().totalGlobalMem - allocated_) return nullptr;
  void* start = map({.size = bytes, .margin = (bytes / kMarginUnit + 1) * kMarginUnit});
  if (start != nullptr) allocated_ += bytes;
  return start;
}

void Memory::add(Region::Kind kind, const volatile void* start, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  regions_[address(start)] = {.kind = kind, .start = address(start), .size = bytes};
}

bool Memory::remove(Region::Kind kind, const void* start) {
  const std::scoped_lock lock(mutex_);
  const std::optional<Region> region = find(start);
  if (!region || region->kind != kind || region->start != address(start)) return false;
  regions_.erase(region->start - region->margin);
  if (kind == Region::Kind::allocation) {
    munmap(const_cast<char*>(static_cast<const char*>(start)) - region->margin,
           region->size + 2 * region->margin);
    allocated_ -= region->size;
  }
  return true;
}

void Memory::free_all() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [base, region] : std::map(regions_)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    remove(Region::Kind::allocation, reinterpret_cast<const void*>(region.start));
  }
}

void Memory::resize_dynamic_shared(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  Region& region = regions_.at(address(dynamic_shared_) - kMarginUnit);
  region.size = bytes;
}

std::optional<Region> Memory::find(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  if (const auto above = regions_.upper_bound(address(pointer)); above != regions_.begin()) {
    const auto& [base, region] = *std::prev(above);
    const std::size_t size = region.kind == Region::Kind::dynamic_shared ? 0 : region.size;
    if (address(pointer) - base < size + 2 * region.margin) return region;
  }
  return find_variables(pointer);
}

char& dynamic_shared() { return *Memory::instance().dynamic_shared(); }

SharedBounds::SharedBounds(const volatile void* start, std::size_t bytes) {
  Memory::instance().add(Region::Kind::shared, start, bytes);
}

}  // namespace tessera::cuda
