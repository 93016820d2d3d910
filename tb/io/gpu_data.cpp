#include "io/gpu_data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <iterator>
#include <utility>

#include "io/input_file.hpp"

namespace tessera {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::pair<std::string_view, Arch>, 9> kGpus{{{"v100", Arch::volta},
                                                                  {"a100", Arch::ampere},
                                                                  {"a2", Arch::ampere},
                                                                  {"a30", Arch::ampere},
                                                                  {"ada", Arch::ampere},
                                                                  {"l40s", Arch::ampere},
                                                                  {"h100", Arch::hopper},
                                                                  {"h200", Arch::hopper},
                                                                  {"b200", Arch::hopper}}};

std::optional<Arch> arch_of(std::string_view gpu) {
  const std::string wanted = lower_case(gpu);
  for (const auto& [known, arch] : kGpus) {
    if (known == wanted) return arch;
  }
  return std::nullopt;
}

// One of a recording's files: a case on each line that is not blank, every word an FP32.
class Column {
 public:
  explicit Column(const Text& text) : text_(text), lines_(text.lines()) {}

  const std::string& name() const { return text_.name(); }
  std::size_t line() const { return line_.number; }

  bool next() {
    while (const std::optional<Line> line = lines_.next()) {
      line_ = *line;
      if (!trim(line_.text).empty()) return true;
    }
    return false;
  }

  std::vector<Half> halves() const {
    std::vector<Half> values;
    for (const Scalar word : words()) {
      values.push_back({static_cast<std::uint16_t>(narrow(word).bits)});
    }
    return values;
  }

  Scalar single() const {
    const std::vector<Scalar> values = words();
    if (values.size() != 1) fail(fmt::format("{} words, where one is expected", values.size()));
    return values.front();
  }

  Scalar narrow(Scalar wide) const {
    const Scalar half = convert(wide, Format::fp16);
    if (unpack(wide).category != Category::nan && convert(half, Format::fp32) != wide) {
      fail(fmt::format("{:08x} is not an FP16 value", wide.bits));
    }
    return half;
  }

  [[noreturn]] void fail(std::string_view cause) const { throw Error(text_.at(line(), cause)); }

 private:
  Scalar parse(std::string_view word) const {
    Scalar value;
    const char* end = word.data() + word.size();
    if (word.size() == 32 && std::from_chars(word.data(), end, value.bits, 2).ptr == end) {
      return value;
    }
    const std::optional<Scalar> hex = parse_word(word);
    if (hex && hex->format == Format::fp32) return *hex;
    fail(fmt::format("{} is not 8 hex digits or 32 binary ones", excerpt(word)));
  }

  std::vector<Scalar> words() const {
    std::vector<Scalar> values;
    std::string_view rest = line_.text;
    for (auto word = take_word(rest, ",;"); !word.empty(); word = take_word(rest, ",;")) {
      values.push_back(parse(word));
    }
    if (values.empty()) fail("no words");
    return values;
  }

  const Text& text_;
  Lines lines_;
  Line line_;
};

struct TextFile {
  explicit TextFile(const fs::path& path) : file(path), text(file.bytes(), path.string()) {}
  InputFile file;
  Text text;
};

std::vector<fs::path> sorted_entries(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), {});
  std::erase_if(entries,
                [](const fs::path& entry) { return entry.filename().string().starts_with('.'); });
  std::sort(entries.begin(), entries.end());
  return entries;
}

// Adds the recordings that lie directly in `folder`; each is known by its a_GPU_fp16.txt.
void add_recordings(const fs::path& folder, std::vector<VectorSet>& sets) {
  constexpr std::string_view kSuffix = "_fp16.txt";
  for (const fs::path& entry : sorted_entries(folder)) {
    const std::string file = entry.filename().string();
    if (!file.starts_with("a_") || !file.ends_with(kSuffix)) continue;
    const std::string gpu = file.substr(2, file.size() - kSuffix.size() - 2);
    const auto path = [&](char matrix, Format format) {
      return folder / fmt::format("{}_{}_{}.txt", matrix, gpu, name(format));
    };
    const TextFile a(entry);
    const TextFile b(path('b', Format::fp16));
    const TextFile c(path('c', Format::fp32));
    for (const Format format : {Format::fp32, Format::fp16}) {
      const Format other = format == Format::fp32 ? Format::fp16 : Format::fp32;
      if (!fs::exists(path('d', format)) && fs::exists(path('d', other))) continue;
      const TextFile d(path('d', format));
      sets.push_back({path('d', format), folder, arch_of(gpu),
                      parse_recording(a.text, b.text, c.text, d.text, format)});
    }
  }
}

}  // namespace

std::vector<Vector> parse_recording(const Text& a_text, const Text& b_text, const Text& c_text,
                                    const Text& d_text, Format format) {
  Column a(a_text);
  Column b(b_text);
  Column c(c_text);
  Column d(d_text);
  std::vector<Vector> vectors;
  for (;;) {
    const bool more = a.next();
    for (Column* other : {&b, &c, &d}) {
      if (other->next() == more) continue;
      throw Error(fmt::format("{}: ends after {} cases, but {} has more",
                              more ? other->name() : a.name(), vectors.size(),
                              more ? a.name() : other->name()));
    }
    if (!more) break;
    Vector vector{a.halves(), b.halves(), c.single(), d.single(), d.line()};
    if (vector.a.size() != vector.b.size()) {
      b.fail(fmt::format("{} words, but {} has {}", vector.b.size(), a.name(), vector.a.size()));
    }
    if (format == Format::fp16) {
      vector.c = convert(vector.c, Format::fp16);
      vector.d = d.narrow(vector.d);
    }
    vectors.push_back(std::move(vector));
  }
  if (vectors.empty()) throw Error(fmt::format("{}: no vectors", a.name()));
  return vectors;
}

std::vector<VectorSet> read_folder(const fs::path& folder) {
  std::vector<VectorSet> sets;
  add_recordings(folder, sets);
  add_recordings(folder / "fp16", sets);
  for (const fs::path& entry : sorted_entries(folder)) add_recordings(entry / "fp16", sets);
  if (!sets.empty()) return sets;

  for (const fs::path& entry : sorted_entries(folder)) {
    if (entry.extension() != ".txt" || !fs::is_regular_file(entry)) continue;
    std::ranges::move(read_vectors(entry), std::back_inserter(sets));
  }
  if (sets.empty()) {
    throw Error(fmt::format("{}: no vectors: found neither fp16/a_GPU_fp16.txt nor *.txt here",
                            folder.string()));
  }
  return sets;
}

}  // namespace tessera
