#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace poolcheck::pool::bench {

// Does the work once on a pool with that many workers, and returns seconds for each unit of it.
using Measure = std::function<double(std::size_t workers)>;

inline constexpr const char* kReference = "poolcheck";

void add(const std::string& work, const std::string& pool, const Measure& measure);

void add_asio();
void add_eigen();
void add_qt();
void add_reference();
void add_tbb();

}  // namespace poolcheck::pool::bench
