#include "server.hpp"

#include <httplib.h>

#include <charconv>
#include <csignal>
#include <iostream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <thread>

#include "jobs.hpp"

namespace task_service {
namespace {

using httplib::Request;
using httplib::Response;
using nlohmann::json;

constexpr std::size_t kMaxBodyBytes = 4096;

void answer(Response& response, int status, const json& body) {
  response.status = status;
  response.set_content(body.dump() + '\n', "application/json");
}

void answer_error(Response& response, int status, const std::string& message) {
  answer(response, status, {{"error", message}});
}

const char* name_of(poolcheck::TaskStatus status) {
  switch (status) {
    case poolcheck::TaskStatus::queued: return "pending";
    case poolcheck::TaskStatus::running: return "running";
    case poolcheck::TaskStatus::completed: return "completed";
    default: return "failed";
  }
}

std::optional<std::chrono::milliseconds> duration_in(const std::string& body) {
  const json request = json::parse(body, nullptr, false);
  const auto field = request.find("duration_ms");
  if (field == request.end() || !field->is_number_unsigned()) return std::nullopt;
  const auto value = field->get<std::uint64_t>();
  if (value < 1 || value > kMaxDurationMs) return std::nullopt;
  return std::chrono::milliseconds(value);
}

// Counts what it reads, because the library's own limit misses chunked and compressed bodies.
void post_task(Jobs& jobs, const Request& request, Response& response,
               const httplib::ContentReader& read) {
  std::string body;
  bool too_long = false;
  const bool complete =
      !request.is_multipart_form_data() && read([&](const char* data, std::size_t size) {
        too_long = size > kMaxBodyBytes - body.size();
        if (!too_long) body.append(data, size);
        return !too_long;
      });
  if (too_long || response.status == 413) {
    return answer_error(response, 413, "the body is over 4096 bytes");
  }
  const auto duration = complete ? duration_in(body) : std::nullopt;
  if (!duration) {
    return answer_error(response, 400, R"(expected {"duration_ms": N}, N an integer, 1 to 60000)");
  }

  const auto started = jobs.start(*duration);
  if (const auto* refusal = std::get_if<poolcheck::Refusal>(&started)) {
    response.set_header("Retry-After", "1");
    return answer(response, 503,
                  {{"error", describe(refusal->reason)},
                   {"queue_size", refusal->queue.size},
                   {"max_queue_size", refusal->queue.capacity}});
  }
  const TaskId id = std::get<TaskId>(started);
  response.set_header("Location", "/task/" + std::to_string(id));
  answer(response, 201, {{"task_id", id}});
}

void get_task(const Jobs& jobs, const std::string& text, Response& response) {
  TaskId id = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), id);
  if (error != std::errc() || end != text.data() + text.size()) {
    return answer_error(response, 400, "a task id is a whole number");
  }
  const auto status = jobs.status_of(id);
  if (!status) return answer_error(response, 404, "no such task, or it has been forgotten");
  answer(response, 200, {{"task_id", id}, {"status", name_of(*status)}});
}

json to_json(const poolcheck::PoolStats& stats) {
  return {{"queue_size", stats.queue.size}, {"max_queue_size", stats.queue.capacity},
          {"workers", stats.workers},       {"active", stats.active},
          {"submitted", stats.submitted},   {"completed", stats.completed},
          {"failed", stats.failed},         {"cancelled", stats.cancelled},
          {"refused", stats.refused},       {"idle_share", stats.idle_share}};
}

void add_routes(httplib::Server& server, Jobs& jobs) {
  // Otherwise the library would read a body of any size before it found that no route wants it.
  server.set_pre_routing_handler([](const Request& request, Response& response) {
    if (request.method == "GET" || request.method == "HEAD" ||
        (request.method == "POST" && request.path == "/task")) {
      return httplib::Server::HandlerResponse::Unhandled;
    }
    answer_error(response, 404, "no such route");
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Post("/task",
              [&](const Request& request, Response& response, const httplib::ContentReader& read) {
                post_task(jobs, request, response, read);
              });
  server.Get("/task/([^/]{1,64})", [&](const Request& request, Response& response) {
    get_task(jobs, request.matches[1], response);
  });
  server.Get("/status", [&](const Request& /*request*/, Response& response) {
    answer(response, 200, to_json(jobs.pool().stats()));
  });
  server.Get("/health", [&](const Request& /*request*/, Response& response) {
    const bool open = jobs.pool().phase() == poolcheck::PoolPhase::running;
    answer(response, open ? 200 : 503, {{"status", open ? "ok" : "draining"}});
  });
}

// Connections get a pool of their own. When it is full the accepting thread waits, and the
// kernel's backlog pushes back on clients.
class Connections : public httplib::TaskQueue {
  void enqueue(std::function<void()> serve_one) override { pool_.post(std::move(serve_one)); }
  void shutdown() override { pool_.drain(); }

  poolcheck::ThreadPool pool_{{.workers = 64, .capacity = 64, .lazy_start = true}};
};

// Returns the port.
int bind(httplib::Server& server, const Address& address) {
  // The library's defaults are SO_REUSEPORT, with which a second server would silently share the
  // port, and a backlog of five.
  const auto listener = std::make_shared<int>(-1);
  server.set_socket_options([listener](int socket) {
    const int yes = 1;
    setsockopt(*listener = socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  const int port = address.port == 0 ? server.bind_to_any_port(address.host)
                   : server.bind_to_port(address.host, address.port) ? address.port
                                                                     : -1;
  if (port < 0 || ::listen(*listener, SOMAXCONN) != 0) {
    throw std::runtime_error("cannot listen on " + address.host + ":" +
                             std::to_string(address.port));
  }
  return port;
}

}  // namespace

void serve(const Address& address, const Limits& limits) {
  // Blocked here, and so in every later thread, to be taken by sigwait.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  Jobs jobs(limits);
  httplib::Server server;
  server.new_task_queue = [] { return new Connections; };
  server.set_payload_max_length(kMaxBodyBytes);
  server.set_keep_alive_max_count(1);  // So an unread body is never taken for the next request.
  add_routes(server, jobs);
  const int port = bind(server, address);

  const std::jthread listener([&] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();  // Until then, stop() does nothing.
  std::cout << "listening on " << address.host << ':' << port << std::endl;

  int received = 0;
  sigwait(&signals, &received);
  jobs.pool().close();
  std::cout << "draining" << std::endl;
  // It still answers meanwhile, so that clients can follow their tasks.
  for (const timespec now{}; !jobs.pool().wait_idle_for(std::chrono::milliseconds(50));) {
    if (sigtimedwait(&signals, nullptr, &now) > 0) jobs.pool().cancel();
  }
  jobs.pool().drain();
  server.stop();
  std::cout << to_json(jobs.pool().stats()) << std::endl;
}

}  // namespace task_service
