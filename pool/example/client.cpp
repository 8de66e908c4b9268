#include "client.hpp"

#include <httplib.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>
#include <stdexcept>
#include <thread>

namespace task_service {
namespace {

std::string body_of(const httplib::Result& result, const Address& address) {
  if (!result) {
    throw std::runtime_error("no answer from " + address.host + ":" + std::to_string(address.port) +
                             " (" + httplib::to_string(result.error()) + ")");
  }
  std::string body = result->body.substr(0, result->body.find_last_not_of('\n') + 1);
  if (result->status / 100 == 2) return body;
  throw std::runtime_error("HTTP " + std::to_string(result->status) + " " + body);
}

// The random part keeps clients that were refused together from returning together.
std::chrono::milliseconds delay_before_retry(const httplib::Response& refusal, int attempt) {
  const auto asked =
      std::min<std::uint64_t>(refusal.get_header_value<std::uint64_t>("Retry-After"), 60);
  const int base_ms = std::max(static_cast<int>(asked) * 1000, 250 << std::min(attempt, 7));
  std::random_device entropy;
  return std::chrono::milliseconds(base_ms +
                                   std::uniform_int_distribution(0, base_ms / 4)(entropy));
}

}  // namespace

std::string Client::status() const {
  return body_of(httplib::Client(address_.host, address_.port).Get("/status"), address_);
}

std::string Client::query(std::uint64_t task) const {
  return body_of(httplib::Client(address_.host, address_.port).Get("/task/" + std::to_string(task)),
                 address_);
}

std::string Client::submit(int duration_ms) const {
  const std::string request = nlohmann::json{{"duration_ms", duration_ms}}.dump();
  for (int attempt = 0;; ++attempt) {
    const httplib::Result result =
        httplib::Client(address_.host, address_.port).Post("/task", request, "application/json");
    if (!result || result->status != 503 || attempt == retries_) return body_of(result, address_);
    const std::chrono::milliseconds delay = delay_before_retry(*result, attempt);
    std::cerr << "busy; trying again in " << delay.count() << " ms\n";
    std::this_thread::sleep_for(delay);
  }
}

}  // namespace task_service
