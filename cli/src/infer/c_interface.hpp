// A C pool is a handle and some functions. Wrapped in a class, it is inferred like any other.
#pragma once

#include <optional>
#include <string>

#include "infer/header.hpp"

namespace poolcheck::cli {

struct CInterface {
  Class outline;
  std::string definition;  // With the #include of the header, which needs C linkage.
};

// Nothing unless the header has functions that make a handle, give it work and destroy it.
std::optional<CInterface> wrap_c_interface(const Header& header);

}  // namespace poolcheck::cli
