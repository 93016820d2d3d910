// Folders of recordings, as Khattak and Mikaitis's MATLAB-tensor-core keeps them (docs/files.md).
#pragma once

#include <filesystem>
#include <vector>

#include "io/text.hpp"
#include "io/vectors.hpp"

namespace tessera {

/// The FP16-input recordings in `folder`, in its `fp16`, or in each `GPU/fp16` in it. A folder with
/// none of those is taken as a folder of vector files, named `*.txt`.
std::vector<VectorSet> read_folder(const std::filesystem::path& folder);

/// The cases of one recording, from its four files. `format` is the result's.
std::vector<Vector> parse_recording(const Text& a, const Text& b, const Text& c, const Text& d,
                                    Format format);

}  // namespace tessera
