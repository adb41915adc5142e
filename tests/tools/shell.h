// Running the command line as a user does.
#pragma once

#include <sys/wait.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "support/checks.h"

namespace sketchline::test {

/// Runs shell commands in an empty folder, with the programs that were built on the path.
class Shell : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string out;
    std::string err;
  };

  Result run(const std::string& command) const {
    write_file(folder / ".command", command);
    const std::string line = "cd '" + folder.path().string() +
                             "' && PATH='" SKETCHLINE_PROGRAMS
                             "':$PATH bash -e -o pipefail .command </dev/null >.out 2>.err";
    const int status = std::system(line.c_str());
    return {WEXITSTATUS(status), read_file(folder / ".out"), read_file(folder / ".err")};
  }

  /// What a command prints. It must succeed.
  std::string output(const std::string& command) const {
    const Result result = run(command);
    EXPECT_EQ(result.status, 0) << command << "\n" << result.err;
    return result.out;
  }

  nlohmann::json json(const std::string& command) const {
    return nlohmann::json::parse(output(command + " --json"));
  }

  /// The message of a command, which must fail in an orderly way.
  std::string complaint(const std::string& command) const {
    const Result result = run(command);
    EXPECT_THAT(result.status, testing::AnyOf(1, 2)) << command;
    EXPECT_THAT(result.err, testing::StartsWith("sketchline: ")) << command;
    return result.err;
  }

  void expect_count(const std::string& command, double truth) const {
    const nlohmann::json count = json(command);
    EXPECT_LE(count.at("lower").get<double>(), truth) << command;
    EXPECT_GE(count.at("upper").get<double>(), truth) << command;
    EXPECT_NEAR(count.at("estimate").get<double>(), truth, 0.03 * truth) << command;
  }

  /// The keys that the options find in `text`, each followed by a bar. The file is called `name`.
  std::string keys_of(const std::string& text, const std::string& options = "",
                      const std::string& name = "input") const {
    write_file(folder / name, text);
    return output("[[ -e none ]] || sketchline build count-min -o none; sketchline query none " +
                  name + " " + options + " | cut -f 2- | tr '\\n' '|'");
  }

  Folder folder;
};

#define EXPECT_COMPLAINT(command, words) EXPECT_THAT(complaint(command), testing::HasSubstr(words))

}  // namespace sketchline::test
