// Inference with no compiler: from declarations to candidates, and from observations to a plan.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "infer/adapter_text.hpp"
#include "infer/intent.hpp"

namespace poolcheck::cli {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;
using testing::ThrowsMessage;

Header header_declaring(const std::string& declarations) {
  const std::string text = "# 1 \"/nowhere/pool.hpp\"\n" + declarations;
  const std::vector<Token> tokens =
      tokenize(text, [](const std::string&, bool is_system) { return !is_system; });
  return {"pool.hpp", "/nowhere/pool.hpp", outline_of(tokens), {}, false};
}

Words proposed(const std::string& declarations, Candidate::Kind kind) {
  Words texts;
  for (const Candidate& candidate : find_candidates(header_declaring(declarations), "").all) {
    if (candidate.kind == kind) texts.push_back(candidate.text);
  }
  return texts;
}

std::string first_making(const std::string& parameters) {
  return proposed("struct Pool { Pool(" + parameters + "); void post(F f); };",
                  Candidate::Kind::making)
      .front();
}

std::string chosen_type(const std::string& declarations, const std::string& wanted = "") {
  return find_candidates(header_declaring(declarations), wanted).type;
}

TEST(Outline, SeesThroughBodiesLiteralsAndInitializers) {
  const std::string declarations = R"x(
    namespace a::b { inline namespace v1 {
    template <class F = std::function<void()>, int N = (1 > 2)> requires (N < 3)
    class [[nodiscard]] __attribute__((visibility("default"))) Pool final : private Base {
      const char* text = R"(} class {)"; char brace = '}'; int big = 1'000;
      struct Hidden { void submit(F f); };
      void post(F f);
     public:
      explicit Pool(int n) : size{n}, queue(n < 2) { if (n) { start(); } }
      bool operator<(const Pool&) const { return true; }
      template <class G> [[nodiscard]] auto enqueue(G&& g) -> std::future<decltype(g())> { return {}; }
      void submit(F f) = delete;
    }; } })x";
  EXPECT_EQ(chosen_type(declarations), "a::b::Pool<>");
  EXPECT_THAT(proposed(declarations, Candidate::Kind::submit), ElementsAre("pool.enqueue(@)"));
  EXPECT_THAT(proposed(declarations, Candidate::Kind::making), ElementsAre("setup.workers", ""));
}

TEST(Outline, SurvivesBeingCutShortAnywhere) {
  const std::string whole =
      R"x(namespace n { template <class T = X<1>> class Pool : public B<T> { public:
    Pool(int n = f("\"", R"(x)")) : a{1} {} using T = U; typedef A B; auto post(F f) -> R { } }; })x";
  for (std::size_t length = 0; length <= whole.size(); ++length) {
    EXPECT_LE(header_declaring(whole.substr(0, length)).outline.classes.size(), 1U);
  }
  EXPECT_THAT(header_declaring(std::string(100'000, '{')).outline.classes, IsEmpty());
}

TEST(Outline, UndoesTheEscapesInALineMarker) {
  EXPECT_EQ(unescaped_path(R"(caf\303\251 \\ x.h)"), "café \\ x.h");
}

TEST(PoolClass, IsNeitherAQueueNorAHelper) {
  EXPECT_EQ(
      chosen_type("struct SafeQueue { void push(T t); }; struct MemoryPool { void release(T* t); };"
                  "namespace detail { struct Pool { void push(F f); }; }"
                  "struct Executor { virtual void post(F f) = 0; };"
                  "struct WorkerPool : Executor { void post(F f); };"),
      "WorkerPool");
}

TEST(PoolClass, IsNotGuessedAmongEquals) {
  const std::string two =
      "struct APool { void post(F f); }; namespace n { struct BPool { void post(F f); }; }";
  EXPECT_THAT([&] { chosen_type(two); },
              ThrowsMessage<stress::InputError>(HasSubstr("--class: APool, n::BPool")));
  EXPECT_EQ(chosen_type(two, "BPool"), "n::BPool");
  EXPECT_THAT([&] { chosen_type(two, "CPool"); },
              ThrowsMessage<stress::InputError>(HasSubstr("no class CPool")));
}

TEST(PoolClass, GetsItsTemplateArguments) {
  const std::string body = " struct Pool { void post(F f); };";
  EXPECT_EQ(chosen_type("template <unsigned Threads = 10>" + body), "Pool<2>");
  EXPECT_EQ(chosen_type("template <class Q>" + body + " using Usual = Pool<Ring>;"), "Usual");
  EXPECT_EQ(chosen_type("template <class Q>" + body, "Pool<Ring>"), "Pool<Ring>");
}

TEST(Candidates, GiveEachParameterWhatItsNameAsksFor) {
  EXPECT_EQ(first_making("size_t"), "setup.workers");
  EXPECT_EQ(first_making("size_t max_queue, unsigned n"), "setup.capacity, setup.workers");
  EXPECT_EQ(first_making("const std::string& name, int threads, bool pin"),
            "\"pool\", setup.workers, false");
  EXPECT_EQ(first_making("int min_threads = 1, int max_threads = 8, int max_idle_ms = 9"),
            "setup.workers, setup.workers");
  EXPECT_EQ(first_making("int threads, size_t stack_size = 0"), "setup.workers");
}

TEST(Candidates, DoNotTakeAWaitForAnEmptyQueueAsAWaitForIdle) {
  EXPECT_THAT(proposed("struct Pool { void post(F f); void wait_until_empty(); void WaitAll(); };",
                       Candidate::Kind::member),
              ElementsAre("pool.WaitAll()"));
}

TEST(Intent, CountsOnlyAPromiseWithoutAProviso) {
  EXPECT_EQ(backlog_intent("runs all queued tasks, then joins.", true), BacklogIntent::runs);
  EXPECT_EQ(backlog_intent("pending tasks are never dropped.", true), BacklogIntent::runs);
  EXPECT_EQ(backlog_intent("queued tasks will not be run.", true), BacklogIntent::dropped);
  EXPECT_EQ(backlog_intent("call wait() first to finish the queue.", true),
            BacklogIntent::unstated);
  EXPECT_EQ(backlog_intent("runs queued tasks on n threads.", false), BacklogIntent::unstated);
}

// The usual pool's observations, which each test then changes.
class Planning : public testing::Test {
 protected:
  Facts& observed(const std::string& experiment, const std::string& member = "") {
    int number = kNoCandidate;
    for (const auto& [each, offered] : offers_) {
      if (!member.empty() && candidates_.all[each].name == member) number = each;
    }
    return observations_.at({experiment, number});
  }
  Plan plan() const { return make_plan(header_, candidates_, offers_, basics_, observations_); }

 private:
  Header header_ = header_declaring(
      "class Pool { std::queue<F> tasks; std::vector<std::thread> threads;"
      " public: Pool(int threads); bool post(F f); void stop(); };");
  Candidates candidates_ = find_candidates(header_, "");
  Offers offers_ = expected_offers(candidates_);
  Basics basics_ = possible_basics(candidates_, offers_).front();
  Observations observations_ = expected_observations(candidates_, offers_, basics_);
};

TEST_F(Planning, TheUsualPoolGetsTheDefaultContract) {
  EXPECT_THAT(plan().contract, IsEmpty());
  EXPECT_THAT(plan().doubts, IsEmpty());
  EXPECT_THAT(plan().members, ElementsAre(Key("drain")));
}

TEST_F(Planning, AStopMayDropTheBacklog) {
  observed("backlog", "stop")["runs"] = "0";
  EXPECT_THAT(plan().members, ElementsAre(Key("shutdown")));
}

TEST_F(Planning, AStopThatHangsIsKeptForTheSearchToShow) {
  observed("backlog", "stop")["returns"] = "0";
  EXPECT_THAT(plan().members, ElementsAre(Key("shutdown")));
}

TEST_F(Planning, OneQueueThatRunsOneTaskAtATimeIsNotExcused) {
  observed("width")["busy"] = "1";
  observed("overtaking")["overtaken"] = "0";
  EXPECT_THAT(plan().contract, IsEmpty());
}

TEST_F(Planning, ALockThatHoldsUpASubmitIsNoFullQueue) {
  observed("overflow") = {{"fate", "blocked"}, {"queued", "0"}};
  EXPECT_THAT(plan().contract, Contains(Key("when_full")));
  observed("overtaking")["overtaken"] = "0";
  EXPECT_THAT(plan().contract, IsEmpty());
}

TEST_F(Planning, TasksDroppedWithoutAWordForbidAPass) {
  observed("overflow") = {{"fate", "displaced"}, {"queued", "8"}};
  EXPECT_THAT(plan().open_question, HasSubstr("when_full"));
}

TEST_F(Planning, AnotherNumberOfThreadsIsNotJudged) {
  observed("width") = {{"threads", "2"}, {"busy", "2"}};
  EXPECT_THAT(plan().contract, ElementsAre(Key("exact_workers")));
  EXPECT_THAT(plan().doubts, Not(IsEmpty()));
}

TEST_F(Planning, SayingYesToATaskThatNeverRunsIsNotExcused) {
  observed("backlog", "stop")["fate"] = "lost";
  EXPECT_THAT(plan().contract, IsEmpty());
}

TEST_F(Planning, AnAssertionAgainstLateSubmitsIsAPrecondition) {
  observed("backlog", "stop").erase("fate");
  EXPECT_THAT(plan().contract.at("after_close").value, HasSubstr("undefined"));
}

TEST_F(Planning, ADestructorWithADeadlineIsNotHurried) {
  observed("backlog")["timed"] = "1";
  EXPECT_THAT(plan().contract, Contains(Key("own_deadlines")));
}

TEST_F(Planning, DeferredFuturesAreNotJudged) {
  observed("width")["deferred"] = "1";
  EXPECT_EQ(plan().submit.returns, trial::Returns::other);
}

}  // namespace
}  // namespace poolcheck::cli
