// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string>
#include <string_view>

#include "io/matrix_file.hpp"
#include "io/output_file.hpp"

namespace tessera {

/// Whether `bytes` start as such a file does, even if they end within its magic string.
bool is_npy(std::string_view bytes);

/// Floats, integers or booleans, in either byte order and either element order.
LoadedMatrix parse_npy(std::string_view bytes, const std::string& name, Format format);

void write_npy(const ConstView& matrix, const Sink& sink);

}  // namespace tessera
