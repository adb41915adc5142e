// Arrow arrays over a test's own buffers.
#pragma once

#include <sketchline/arrow_abi.h>

#include <cstdint>
#include <vector>

namespace sketchline::test {

struct Arrow {
  Arrow(const char* format, std::int64_t length, std::vector<const void*> all_buffers,
        std::int64_t offset = 0)
      : buffers(std::move(all_buffers)) {
    schema.format = format;
    schema.release = [](ArrowSchema* /*schema*/) {};
    array.length = length;
    array.null_count = -1;
    array.offset = offset;
    array.n_buffers = static_cast<std::int64_t>(buffers.size());
    array.buffers = buffers.data();
    array.release = [](ArrowArray* /*array*/) {};
  }

  Arrow& with_dictionary(Arrow& values) {
    schema.dictionary = &values.schema;
    array.dictionary = &values.array;
    return *this;
  }

  std::vector<const void*> buffers;
  ArrowSchema schema{};
  ArrowArray array{};
};

}  // namespace sketchline::test
