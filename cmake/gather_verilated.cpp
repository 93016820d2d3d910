// A build tool: gather_verilated FROM TO
//
// Joins Verilator's output into two translation units: fast.cpp, which runs every cycle, and
// slow.cpp, which runs once or writes a trace. A file that would not change keeps its date, so an
// edit to one module recompiles only the models that contain it.
//
// It also merges functions that differ only in the names of their local variables. Verilator
// numbers those apart for each instance of a module, and so misses that 128 dot units can share
// their code: they then take minutes to compile, and overflow the instruction cache.

#include <cctype>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <sstream>
#include <string>

namespace {

namespace fs = std::filesystem;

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

// `body` with its locals, which are the names in __V that are nobody's member, numbered in order.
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
  return result.append(body, done);
}

struct Unit {
  std::string text;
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
    for (std::string line; std::getline(in, line) && line != "}";) {
      if (!line.starts_with("    VL_DEBUG_IF(VL_DBG_MSGF(\"+")) body += line + '\n';
    }
    const auto [first, fresh] = functions.try_emplace(anonymise(parameter + body), name);
    text += (fresh ? body : "    " + first->second + "(vlSelf);\n") + "}\n";
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: gather_verilated FROM TO\n";
    return 2;
  }
  const fs::path to = argv[2];
  fs::create_directories(to);
  Unit fast;
  Unit slow;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(argv[1]), {})) {
    const std::string name = path.filename();
    if (name.ends_with(".h")) {
      write_if_changed(to / name, read(path));
    } else if (name.ends_with(".cpp")) {
      const bool rare = name.ends_with("Slow.cpp") || name.ends_with("__Syms.cpp") ||
                        name.find("__Trace") != std::string::npos;
      (rare ? slow : fast).add(path);
    }
  }
  write_if_changed(to / "fast.cpp", fast.text);
  write_if_changed(to / "slow.cpp", slow.text);
}
