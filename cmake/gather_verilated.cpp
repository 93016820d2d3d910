// A build tool: gather_verilated FROM TO
//
// Joins Verilator's output into two translation units: fast.cpp, which runs every cycle, and
// slow.cpp, which runs once or writes a trace. A file that would not change keeps its date, so an
// edit to one module recompiles only the models that contain it.
//
// It also merges functions that differ only in the names of their local variables. Verilator
// numbers those apart for each instance of a module, and so misses that 128 dot units can share
// their code: they then take minutes to compile, and overflow the instruction cache.
//
// It reads Verilator's text by its layout, and stops the build at a layout that it does not know.

#include <cctype>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>

namespace {

namespace fs = std::filesystem;

struct UnknownOutput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string read(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

void write_if_changed(const fs::path& path, const std::string& text) {
  if (fs::exists(path) && read(path) == text) return;
  std::ofstream out;
  out.exceptions(std::ios::failbit | std::ios::badbit);
  out.open(path);
  out << text << std::flush;
}

bool in_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// `body` with its locals, which are the names in __V that are nobody's member, numbered in order,
// and without its line breaks and spaces, which move with the lengths of those names.
std::string anonymise(const std::string& body) {
  std::map<std::string, std::size_t> locals;
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = body.find("__V"); at != std::string::npos; at = body.find("__V", at + 1)) {
    if (in_name(body[at - 1]) || body[at - 1] == '>' || body[at - 1] == '.') continue;
    result.append(body, done, at - done);
    for (done = at; in_name(body[done]);) ++done;
    const auto local = locals.try_emplace(body.substr(at, done - at), locals.size()).first;
    result += '$' + std::to_string(local->second);
  }
  result.append(body, done);
  std::erase_if(result, [](char c) { return c == ' ' || c == '\n'; });
  return result;
}

// Whether the braces outside string literals pair up.
bool is_whole(const std::string& body) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < body.size() && depth >= 0; ++i) {
    if (body[i] == '\\')
      ++i;
    else if (body[i] == '"')
      quoted = !quoted;
    else if (!quoted && body[i] == '{')
      ++depth;
    else if (!quoted && body[i] == '}')
      --depth;
  }
  return depth == 0;
}

struct Unit {
  std::string text;
  bool has_eval = false;                         // the function that every model has
  std::map<std::string, std::string> functions;  // from parameter and body to name

  void add(const fs::path& source) {
    std::ifstream in(source);
    for (std::string line; std::getline(in, line);) {
      text += line + '\n';
      const std::size_t type = line.find("void ");
      if (type == std::string::npos || !line.ends_with("* vlSelf) {")) continue;
      const std::size_t open = line.find('(', type);
      add_body(in, line.substr(type + 5, open - type - 5), line.substr(open));
    }
  }

  void add_body(std::istream& in, const std::string& name, const std::string& parameter) {
    std::string body;
    std::string line;
    while (std::getline(in, line) && line != "}") {
      if (!line.starts_with("    VL_DEBUG_IF(VL_DBG_MSGF(\"+")) body += line + '\n';
    }
    if (line != "}" || !is_whole(body))
      throw UnknownOutput("the end of " + name + " was not found");
    has_eval |= name.ends_with("___eval");
    const auto [first, fresh] = functions.try_emplace(anonymise(parameter + body), name);
    text += (fresh ? body : "    " + first->second + "(vlSelf);\n") + "}\n";
  }
};

void gather(const fs::path& from, const fs::path& to) {
  const std::set<fs::path> for_make{".mk", ".d", ".dat", ".json"};
  std::set<fs::path> headers;
  Unit fast;
  Unit slow;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(from), {})) {
    const std::string name = path.filename();
    if (path.extension() == ".h") {
      headers.insert(path);
    } else if (path.extension() == ".cpp") {
      const bool rare = name.ends_with("Slow.cpp") || name.ends_with("__Syms.cpp") ||
                        name.find("__Trace") != std::string::npos;
      (rare ? slow : fast).add(path);
    } else if (!for_make.contains(path.extension())) {
      throw UnknownOutput(name + " is a new kind of file");
    }
  }
  if (!fast.has_eval)
    throw UnknownOutput("no function is written `void ...___eval(...* vlSelf) {`");

  fs::create_directories(to);
  for (const fs::path& path : headers) write_if_changed(to / path.filename(), read(path));
  write_if_changed(to / "fast.cpp", fast.text);
  write_if_changed(to / "slow.cpp", slow.text);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: gather_verilated FROM TO\n";
    return 2;
  }
  try {
    gather(argv[1], argv[2]);
    return 0;
  } catch (const UnknownOutput& error) {
    std::cerr << argv[1] << ": this Verilator's output is not known to cmake/gather_verilated.cpp: "
              << error.what() << ".\nUse a version of Verilator that docs/building.md names.\n";
  } catch (const std::exception& error) {
    std::cerr << "gather_verilated: " << error.what() << '\n';
  }
  return 1;
}
