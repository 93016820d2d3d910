// The far end of a pseudo-terminal: what a program writes to path() comes out here, unchanged.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace tessera {

class PseudoTerminal {
 public:
  /// Throws an Error if the system has none to give.
  PseudoTerminal();

  const std::string& path() const { return path_; }

  /// What has arrived, or arrives first within `patience`.
  std::vector<std::uint8_t> read(std::chrono::milliseconds patience);
  /// Never waits: as with a real port, bytes that nobody reads are lost in the end.
  void write(std::span<const std::uint8_t> bytes);

 private:
  class Descriptor {
   public:
    explicit Descriptor(int number);
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    operator int() const { return number_; }

   private:
    int number_;
  };

  Descriptor far_end_;
  std::string path_;
  Descriptor near_end_;  ///< held open, so that the terminal outlives each client
};

}  // namespace tessera
