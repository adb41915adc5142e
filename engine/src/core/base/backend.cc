#include "sketchline/backend.h"

#include <strings.h>

#include <algorithm>
#include <string>

#include "core/base/fail.h"

namespace sketchline {
namespace {

const kernels::BackendId& find_backend(std::string_view name) {
  std::string names;
  for (const kernels::BackendId& id : kernels::supported()) {
    if (strcasecmp(id.name, std::string(name).c_str()) == 0) return id;
    names.append(names.empty() ? "" : ", ").append(id.name);
  }
  detail::fail(ErrorCode::unsupported, "this CPU has no back end '", name, "'; it has ", names);
}

}  // namespace

Backend::Backend(std::string_view name) : Backend(find_backend(name)) {}

std::string_view Backend::name() const noexcept {
  return std::ranges::find(kernels::supported(), index_, &kernels::BackendId::index)->name;
}

std::vector<Backend> Backend::supported() {
  std::vector<Backend> backends;
  for (const kernels::BackendId& id : kernels::supported()) backends.push_back(Backend(id));
  return backends;
}

}  // namespace sketchline
