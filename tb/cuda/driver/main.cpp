// tessera-cc: preprocesses CUDA, rewrites it as C++, and has the host compiler do the rest.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <iostream>
#include <sstream>

#include "cuda/driver/options.hpp"
#include "cuda/rewrite/rewrite.hpp"
#include "tessera/types.hpp"

namespace tessera::cuda {
namespace {

namespace fs = std::filesystem;
using Goal = Options::Goal;

// A command that we ran has failed, and has said why.
struct CommandFailed {
  int status;
};

Arguments operator+(Arguments left, const Arguments& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

// The folder that holds include/ and lib/: the build folder, or the one above an installed bin/.
fs::path find_prefix() {
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  for (const fs::path& prefix : {here, here.parent_path()}) {
    if (fs::exists(prefix / "include/tessera/cuda/mma.h")) return prefix;
  }
  throw Error("cannot find include/tessera/cuda in or above " + here.string());
}

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = (fs::temp_directory_path() / "tessera-cc-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) throw Error(name + ": " + std::strerror(errno));
    path_ = name;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path new_file(const std::string& extension) {
    return path_ / (std::to_string(files_++) + extension);
  }

 private:
  fs::path path_;
  unsigned files_ = 0;
};

class Driver {
 public:
  explicit Driver(Options options) : options_(std::move(options)) {}

  void build() {
    for (const Input& input : options_.inputs) check(input.path);
    Arguments objects;
    for (const Input& input : options_.inputs) {
      if (input.kind == Input::Kind::linker) {
        objects.push_back(input.path);
      } else if (options_.goal == Goal::preprocessed) {
        run(front_end(input) + Arguments{"-E", "-o", output_or("-")});
      } else if (options_.goal == Goal::objects) {
        compile(input, output_or(input.path.filename().replace_extension(".o")));
      } else {
        objects.push_back(scratch_.new_file(".o"));
        compile(input, objects.back());
      }
    }
    if (options_.goal != Goal::program) return;
    link(objects, output_or("a.out"));
    if (options_.run) run({fs::absolute(output_or("a.out"))});
  }

 private:
  fs::path output_or(const fs::path& fallback) const {
    return options_.output.empty() ? fallback : options_.output;
  }

  void check(const fs::path& input) const {
    if (access(input.c_str(), R_OK) != 0) throw Error(input.string() + ": " + std::strerror(errno));
    std::error_code no_output_yet;
    if (fs::equivalent(input, options_.output, no_output_yet)) {
      throw Error(input.string() + ": the output would overwrite this input");
    }
  }

  // Kernels pun types and wrap integers freely. Without contraction, scalar results are the same
  // on every host, and are those of `nvcc -fmad=false`.
  Arguments compiler() const {
    return Arguments{options_.compiler,   "-O2",     "-fno-strict-aliasing", "-fwrapv",
                     "-ffp-contract=off", "-pthread"} +
           options_.host + Arguments{"-Wno-unknown-pragmas", "-Wno-narrowing"};
  }

  Arguments front_end(const Input& input) const {
    const fs::path headers = prefix_ / "include/tessera/cuda";
    // Ours come first, so that -I of a CUDA toolkit does no harm.
    Arguments command = compiler() + Arguments{"-I", headers};
    if (input.kind == Input::Kind::cuda) {
      const std::string arch = "-D__CUDA_ARCH__=" + std::to_string(options_.arch * 10);
      command = command + Arguments{"-D__CUDACC__", arch, "-include", headers / "cuda_runtime.h"};
    }
    const Arguments language =
        input.kind == Input::Kind::c ? Arguments{"-xc"} : Arguments{"-xc++", options_.standard};
    return command + options_.preprocess + language + Arguments{input.path};
  }

  void compile(const Input& input, const fs::path& object) {
    const Arguments to_object{"-c", "-o", object};
    if (input.kind != Input::Kind::cuda) return run(front_end(input) + to_object);

    const fs::path file = scratch_.new_file(".ii");
    run(front_end(input) + Arguments{"-E", "-o", file});
    std::ostringstream source;
    source << std::ifstream(file).rdbuf();
    if (!(std::ofstream(file) << rewrite(source.view()) << std::flush)) {
      throw Error(file.string() + ": " + std::strerror(errno));
    }
    run(compiler() + Arguments{options_.standard, file} + to_object);
  }

  void link(const Arguments& objects, const fs::path& program) const {
    const fs::path lib = prefix_ / "lib";
    run(compiler() + objects + options_.link +
        Arguments{"-L", lib, "-ltessera_cuda", "-Xlinker", "-rpath", "-Xlinker", lib, "-o",
                  program});
  }

  void run(Arguments command) const {
    std::vector<char*> argv;
    for (std::string& word : command) {
      argv.push_back(word.data());
      if (options_.verbose) std::cerr << word << (&word == &command.back() ? '\n' : ' ');
    }
    argv.push_back(nullptr);
    pid_t child = 0;
    if (const int error = posix_spawnp(&child, argv[0], nullptr, nullptr, argv.data(), environ)) {
      throw Error("cannot run " + command[0] + ": " + std::strerror(error));
    }
    int status = 0;
    if (waitpid(child, &status, 0) < 0 || !WIFEXITED(status))
      throw Error(command[0] + " was killed");
    if (status != 0) throw CommandFailed{WEXITSTATUS(status)};
  }

  Options options_;
  fs::path prefix_ = find_prefix();
  ScratchFolder scratch_;
};

}  // namespace
}  // namespace tessera::cuda

int main(int argc, char** argv) {
  using namespace tessera::cuda;
  // An interrupt ends the compiler that we are waiting for, and we stay to tidy up.
  std::signal(SIGINT, [](int) {});
  try {
    const Options options = parse_options(Arguments(argv + 1, argv + argc));
    if (options.goal == Goal::help) {
      std::cout << usage();
    } else if (options.goal == Goal::version) {
      std::cout << "tessera-cc " TESSERA_VERSION "\n";
    } else {
      Driver(options).build();
    }
    return 0;
  } catch (const CommandFailed& failure) {
    return failure.status;
  } catch (const std::exception& error) {
    std::cerr << "tessera-cc: error: " << error.what() << '\n';
    return 2;
  }
}
