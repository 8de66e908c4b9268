// Drives the real program over loopback connections.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <httplib.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <thread>
#include <vector>

namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

// One run of task_service, with stdout and stderr on one pipe.
class Program {
 public:
  explicit Program(std::vector<std::string> words) {
    words.insert(words.begin(),
                 std::filesystem::read_symlink("/proc/self/exe").replace_filename("task_service"));
    std::vector<char*> argv(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw std::runtime_error("no pipe");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    const int error = posix_spawn(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    output_ = ends[0];
    if (error != 0) throw std::runtime_error("cannot start " + words[0]);
  }
  Program(const Program&) = delete;
  ~Program() {
    if (pid_ != 0) {
      send(SIGKILL);
      wait();
    }
    close(output_);
  }

  std::string line() const {
    std::string text;
    for (char next = 0; read(output_, &next, 1) == 1 && next != '\n';) text += next;
    return text;
  }

  void send(int signal) const { kill(pid_, signal); }

  int wait() {
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

 private:
  pid_t pid_ = 0;
  int output_ = -1;
};

class TaskService : public testing::Test {
 protected:
  TaskService() {
    const std::string prefix = "listening on 127.0.0.1:";
    const std::string first = server_.line();
    if (!first.starts_with(prefix)) throw std::runtime_error("not on loopback: " + first);
    port_ = first.substr(prefix.size());
  }

  httplib::Client connect() const { return httplib::Client("127.0.0.1", std::stoi(port_)); }

  static httplib::Response must(const httplib::Result& result) {
    if (!result) throw std::runtime_error("no answer: " + httplib::to_string(result.error()));
    return *result;
  }
  httplib::Response get(const std::string& path) const { return must(connect().Get(path)); }
  httplib::Response post(const std::string& body) const {
    return must(connect().Post("/task", body, "application/json"));
  }

  std::string start(int duration_ms) const {
    const httplib::Response response = post(json{{"duration_ms", duration_ms}}.dump());
    EXPECT_EQ(response.status, 201);
    return "/task/" + json::parse(response.body).at("task_id").dump();
  }
  std::string state_of(const std::string& task) const {
    return json::parse(get(task).body).at("status");
  }
  void await_state(const std::string& task, const std::string& state) const {
    while (state_of(task) != state) std::this_thread::yield();
  }

  Program client(std::vector<std::string> words) const {
    words.insert(words.end(), {"--port", port_});
    return Program(std::move(words));
  }

  Program server_{{"serve", "--port", "0", "--workers", "1", "--queue", "2", "--remember", "4"}};
  std::string port_;
};

TEST_F(TaskService, ATaskGoesFromPendingThroughRunningToCompleted) {
  EXPECT_EQ(get("/health").status, 200);
  await_state(start(1), "completed");
  await_state(start(60'000), "running");
  EXPECT_EQ(state_of(start(1)), "pending");
  const json status = json::parse(get("/status").body);
  EXPECT_EQ(status.at("completed"), 1);
  EXPECT_EQ(status.at("queue_size"), 1);
}

TEST_F(TaskService, OverloadAcceptsExactlyWhatFitsAndExplainsTheRest) {
  await_state(start(60'000), "running");
  std::vector<httplib::Response> responses(40);
  {
    std::vector<std::jthread> clients;
    clients.reserve(responses.size());
    for (auto& response : responses) {
      clients.emplace_back([&] { response = post(R"({"duration_ms": 5})"); });
    }
  }
  EXPECT_EQ(std::erase_if(responses, [](const auto& one) { return one.status == 201; }), 2U);
  for (const httplib::Response& refusal : responses) {
    EXPECT_EQ(refusal.status, 503);
    EXPECT_EQ(refusal.get_header_value("Retry-After"), "1");
    EXPECT_EQ(json::parse(refusal.body).at("queue_size"), 2);
    EXPECT_EQ(json::parse(refusal.body).at("max_queue_size"), 2);
  }
  EXPECT_EQ(get("/health").status, 200);
}

TEST_F(TaskService, BadInputIsRefusedAndStartsNothing) {
  for (const char* value : {"0", "60001", "-1", "1.5", "\"5\"", "null", "18446744073709551617"}) {
    EXPECT_EQ(post(std::string(R"({"duration_ms": )") + value + "}").status, 400) << value;
  }
  for (const char* body : {"", "{", "[]", "7", "{}", "\xff\xfe"}) {
    EXPECT_EQ(post(body).status, 400) << body;
  }
  EXPECT_EQ(post(std::string(4000, '[')).status, 400);
  EXPECT_EQ(get("/task/abc").status, 400);
  EXPECT_EQ(get("/task/99999999999999999999999").status, 400);
  EXPECT_EQ(get("/task/1").status, 404);
  EXPECT_EQ(json::parse(get("/status").body).at("submitted"), 0);
}

TEST_F(TaskService, ABodyIsBoundedHoweverItIsSent) {
  const std::string padded = R"({"duration_ms": 1})" + std::string(5000, ' ');
  EXPECT_EQ(post(padded).status, 413);
  httplib::Client compressing = connect();
  compressing.set_compress(true);
  EXPECT_EQ(must(compressing.Post("/task", padded, "application/json")).status, 413);
  EXPECT_EQ(post("\xEF\xBB\xBF{\r\n\"duration_ms\": 1\r\n}\r\n").status, 201);
}

TEST_F(TaskService, ForgetsTheOldestFinishedTasks) {
  for (int i = 0; i < 5; ++i) await_state(start(1), "completed");
  EXPECT_EQ(get("/task/1").status, 404);
  EXPECT_EQ(get("/task/2").status, 200);
}

TEST_F(TaskService, SigtermFinishesEveryAcceptedTask) {
  start(100);
  start(100);
  server_.send(SIGTERM);
  EXPECT_EQ(server_.line(), "draining");
  EXPECT_EQ(json::parse(server_.line()).at("completed"), 2);
  EXPECT_EQ(server_.wait(), 0);
}

TEST_F(TaskService, WhileDrainingItAnswersAndRefusesUntilASecondSignalCancels) {
  const std::string task = start(60'000);
  server_.send(SIGTERM);
  EXPECT_EQ(server_.line(), "draining");
  await_state(task, "running");
  EXPECT_EQ(get("/health").status, 503);
  EXPECT_EQ(post(R"({"duration_ms": 1})").status, 503);
  server_.send(SIGTERM);
  EXPECT_EQ(json::parse(server_.line()).at("cancelled"), 1);
  EXPECT_EQ(server_.wait(), 0);
}

TEST_F(TaskService, ASecondServerCannotShareThePort) {
  Program second = client({"serve"});
  EXPECT_THAT(second.line(), HasSubstr("cannot listen on 127.0.0.1:" + port_));
  EXPECT_EQ(second.wait(), 1);
}

TEST_F(TaskService, TheClientSubmitsQueriesAndReportsErrors) {
  EXPECT_EQ(client({"submit", "1"}).line(), R"({"task_id":1})");
  await_state("/task/1", "completed");
  EXPECT_EQ(client({"query", "1"}).line(), R"({"status":"completed","task_id":1})");
  EXPECT_THAT(client({"status"}).line(), HasSubstr(R"("submitted":1)"));
  EXPECT_THAT(client({"query", "9"}).line(), HasSubstr("HTTP 404"));
  EXPECT_EQ(client({"submit", "0"}).wait(), 2);
}

TEST_F(TaskService, TheClientBacksOffOnA503AndGivesUpInTheEnd) {
  await_state(start(60'000), "running");
  Program batch = client({"batch", "3", "1", "--retries", "1"});
  EXPECT_EQ(batch.line(), R"({"task_id":2})");
  EXPECT_EQ(batch.line(), R"({"task_id":3})");
  EXPECT_THAT(batch.line(), StartsWith("busy; trying again in 1"));
  EXPECT_THAT(batch.line(), HasSubstr("HTTP 503"));
  EXPECT_EQ(batch.wait(), 1);
  EXPECT_EQ(json::parse(get("/status").body).at("refused"), 2);
}

}  // namespace
