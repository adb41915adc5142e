// A fixture for tests of the C API, which frees its handles and watches their memory.
#pragma once

#include <sketchline/sketchline_c.h>

#include "support/checks.h"
#include "support/memory.h"
#include "support/variants.h"

namespace sketchline::test {

class CApi : public testing::Test {
 protected:
  ~CApi() override {
    for (const sketchline_sketch* handle : handles) sketchline_free(handle);
    EXPECT_EQ(memory.in_use, 0);
  }

  sketchline_sketch* create(const std::string& kind, const Arguments& arguments = {}) {
    std::vector<sketchline_parameter> parameters;
    for (const auto& [name, value] : arguments) {
      const auto* const word = std::get_if<std::string>(&value);
      const auto* const number = std::get_if<double>(&value);
      parameters.push_back({name.c_str(), number != nullptr ? *number : 1,
                            word != nullptr ? word->c_str() : nullptr});
    }
    sketchline_sketch* handle = nullptr;
    sketchline_create(kind.c_str(), parameters.data(), parameters.size(), &options, &handle,
                      &error);
    handles.push_back(handle);
    return handle;
  }

  static Bytes bytes_of(const sketchline_sketch* handle) {
    std::size_t size = 0;
    EXPECT_EQ(sketchline_to_bytes(handle, nullptr, 0, &size, nullptr), SKETCHLINE_OK);
    Bytes bytes(size);
    EXPECT_EQ(sketchline_to_bytes(handle, bytes.data(), size, &size, nullptr), SKETCHLINE_OK);
    return bytes;
  }

  static sketchline_keys keys_in(sketchline_layout layout, const void* data, std::size_t count) {
    sketchline_keys keys{};
    keys.layout = layout;
    keys.data = data;
    keys.count = count;
    return keys;
  }

  WatchedMemory memory;
  sketchline_options options{
      0,
      {[](void* context, std::size_t size, std::size_t alignment) -> void* {
         auto& from = *static_cast<WatchedMemory*>(context);
         return from.refuse ? nullptr : from.allocate(size, alignment);
       },
       [](void* context, void* data, std::size_t size, std::size_t alignment) {
         static_cast<WatchedMemory*>(context)->deallocate(data, size, alignment);
       },
       &memory},
      nullptr,
      0};
  sketchline_error error{};
  std::vector<const sketchline_sketch*> handles;
  const Words numbers = distinct_keys(300);
  sketchline_keys batch = keys_in(SKETCHLINE_U64, numbers.data(), numbers.size());
};

#define EXPECT_OK(call) EXPECT_EQ(call, SKETCHLINE_OK) << error.message
#define EXPECT_STATUS(code, words, call) \
  EXPECT_EQ(call, SKETCHLINE_##code);    \
  EXPECT_THAT(error.message, testing::HasSubstr(words))

}  // namespace sketchline::test
