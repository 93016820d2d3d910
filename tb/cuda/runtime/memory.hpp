// The memory that a kernel may use, and its bounds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>

namespace tessera::cuda {

struct Region {
  enum class Kind : std::uint8_t { allocation, registered, shared, dynamic_shared, variables };

  Kind kind = Kind::allocation;
  std::uintptr_t start = 0;
  std::size_t size = 0;
  /// Spare bytes on both sides. A stray pointer that lands there is blamed on this region, and a
  /// stray scalar access is as harmless as it usually is on a GPU.
  std::size_t margin = 0;

  bool holds(const void* pointer, std::size_t bytes) const;
  std::string_view name() const;
};

/// Safe to use from several host threads.
class Memory {
 public:
  /// The one instance. It is never destroyed, since the program's destructors may free memory.
  static Memory& instance();

  /// Null if there is no room.
  void* allocate(std::size_t bytes);
  /// Adds memory that is somebody else's.
  void add(Region::Kind kind, const volatile void* start, std::size_t bytes);
  /// False unless a region of that kind starts there.
  bool remove(Region::Kind kind, const void* start);
  void free_all();
  std::size_t allocated() const { return allocated_; }

  /// Its address never changes.
  char* dynamic_shared() const { return dynamic_shared_; }
  void resize_dynamic_shared(std::size_t bytes);

  /// The region that the pointer is in, or in the margins of.
  std::optional<Region> find(const void* pointer) const;

 private:
  Memory();
  void* map(Region region);

  mutable std::recursive_mutex mutex_;
  std::map<std::uintptr_t, Region> regions_;  ///< by the start of the lower margin
  std::size_t allocated_ = 0;
  char* dynamic_shared_;
};

}  // namespace tessera::cuda
