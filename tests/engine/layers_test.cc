// Includes point down the layers of docs/architecture.md, and never up.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <string_view>

namespace sketchline::test {
namespace {

class Layers : public testing::Test {
 protected:
  /// From the bottom. Nothing may include the last.
  static constexpr auto order = std::to_array<std::string_view>(
      {"kernels", "core/base", "core/keys", "core/format", "core/sketch", "families", "composites",
       "registry", "c_api", "parallel", "audit", "everything"});

  /// The umbrella header lists the public ones under the names of their layers.
  Layers() {
    std::ifstream umbrella(engine / "include/sketchline/sketchline.h");
    std::string layer;
    for (std::string line; std::getline(umbrella, line);) {
      if (line.starts_with("// ")) layer = line.substr(3);
      if (!quoted(line).empty()) headers[quoted(line)] = layer;
    }
  }

  static std::string quoted(const std::string& line) {
    return line.starts_with("#include \"") ? line.substr(10, line.find('"', 10) - 10) : "";
  }

  /// The place in `order` of a file, named as an include names it.
  std::size_t level(std::string name) const {
    if (headers.contains(name)) name = headers.at(name);
    for (const std::string_view prefix : {"sketchline/", "detail/"})
      if (name.starts_with(prefix)) name.erase(0, prefix.size());
    const auto* const layer =
        std::ranges::find_if(order, [&](std::string_view one) { return name.starts_with(one); });
    EXPECT_NE(layer, order.end()) << name << " is in no layer";
    return layer - order.begin();
  }

  /// Calls `visit` with each file under the folder, and each of its lines.
  static void for_each_line(const std::filesystem::path& folder, auto visit) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (entry.is_directory()) continue;
      std::ifstream file(entry.path());
      const std::string name = entry.path().lexically_relative(folder);
      for (std::string line; std::getline(file, line);) visit(name, line);
    }
  }

  const std::filesystem::path root = SKETCHLINE_SOURCES;
  const std::filesystem::path engine = root / "engine";
  std::map<std::string, std::string> headers{{"sketchline/sketchline.h", "everything"},
                                             {"sketchline/sketchline_c.h", "c_api"}};
};

TEST_F(Layers, TheEngineIncludesNothingFromAHigherOne) {
  int includes = 0;
  const auto check = [&](const std::string& file, const std::string& line) {
    if (quoted(line).empty()) return;
    ++includes;
    EXPECT_LE(level(quoted(line)), level(file)) << file << ": " << line;
  };
  for_each_line(engine / "include", check);
  for_each_line(engine / "src", check);
  EXPECT_GT(includes, 500);
  EXPECT_GT(level("sketchline/bloom_filter.h"), level("core/keys/keys.cc"));
}

TEST_F(Layers, TheKernelsKnowNoEngineAndOnlyTheyKnowHighway) {
  for_each_line(root / "kernels", [&](const std::string& file, const std::string& line) {
    const std::string name = quoted(line);
    EXPECT_TRUE(!name.starts_with("sketchline/") || level(name) == 0) << file << ": " << line;
    if (!file.starts_with("simd/")) {
      EXPECT_FALSE(name.starts_with("simd/") || line.starts_with("#include <hwy/")) << file;
    }
  });
  for_each_line(engine, [](const std::string& file, const std::string& line) {
    EXPECT_FALSE(line.starts_with("#include <hwy/")) << file;
  });
}

}  // namespace
}  // namespace sketchline::test
