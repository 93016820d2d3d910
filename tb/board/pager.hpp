// Decides where tiles lie in the scratchpad. It finds an operand by its bytes, not by its address,
// so that nothing it remembers goes stale when a store or the caller changes memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace tessera {

class Pager {
 public:
  static constexpr std::uint32_t kPageBytes = 256;

  explicit Pager(std::uint32_t scratchpad_bytes) : pages_(scratchpad_bytes / kPageBytes) {}

  /// The offset of a remembered copy of `tile`, which is pinned from now on.
  std::optional<std::uint32_t> find(std::span<const std::byte> tile);
  /// Pins `size` bytes (a page times a power of two) in place of what was used longest ago, and
  /// returns their offset. Nothing if too much is pinned.
  std::optional<std::uint32_t> allocate(std::size_t size);
  /// Notes that `tile` now lies at an offset that allocate() gave.
  void remember(std::span<const std::byte> tile, std::uint32_t offset);
  /// The batch has run, so its tiles may be replaced.
  void unpin_all() { last_unpinned_ = now_; }

 private:
  struct Page {
    std::uint64_t used = 0;
    std::optional<std::uint32_t> owner;  ///< the offset of the remembered tile that covers it
    std::string tile;                    ///< on a remembered tile's first page: its bytes
  };

  std::span<Page> pages_at(std::uint32_t offset, std::size_t size);
  void evict(std::uint32_t offset);

  std::vector<Page> pages_;
  std::unordered_map<std::string, std::uint32_t> offsets_;
  std::uint64_t now_ = 0;
  std::uint64_t last_unpinned_ = 0;
};

}  // namespace tessera
