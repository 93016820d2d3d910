// Writes a file whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace tessera {

/// Takes the next bytes of a file.
using Sink = std::function<void(std::string_view)>;

/// Passes `buffer` on and empties it, once it is worth a system call.
inline void drain_if_full(std::string& buffer, const Sink& sink) {
  if (buffer.size() < std::size_t{1} << 16) return;
  sink(buffer);
  buffer.clear();
}

/// Throws the Error that replace_file() would throw on opening, so that it comes before the work.
void check_writable(const std::filesystem::path& path);

/// Gives `produce` a sink. The bytes go to a temporary file that takes the place of `path` once it
/// is complete, so an error, a full disk or an interrupt leaves `path` as it was. A device or a
/// pipe is written directly.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const Sink&)>& produce);

}  // namespace tessera
