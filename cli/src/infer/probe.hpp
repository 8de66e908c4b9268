// Asks the compiler which candidates are valid, then runs experiments with them.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "builder/builder.hpp"
#include "infer/candidates.hpp"
#include "trial/protocol.hpp"

namespace poolcheck::cli {

using trial::kNoCandidate;

// A candidate that compiles.
struct Offered {
  trial::Form form = trial::Form::task;
  trial::Returns returns = trial::Returns::nothing;
};
using Offers = std::map<int, Offered>;

// How to get a pool that runs tasks. Each is a candidate's number.
struct Basics {
  int making = kNoCandidate;
  int starter = kNoCandidate;
  int submit = kNoCandidate;
};

// trial/experiments.cpp says what each does and reports.
struct Experiment {
  std::string name;
  int first = kNoCandidate;
  int second = kNoCandidate;
  bool operator<(const Experiment& other) const {
    return std::tie(name, first, second) < std::tie(other.name, other.first, other.second);
  }
};

// A fact is missing if the pool crashed or hung before it.
using Facts = std::map<std::string, std::string>;

class LinkError : public BuildError {
 public:
  using BuildError::BuildError;
};

class Probe {
 public:
  // Throws BuildError if the header does not compile, whatever the candidates, or LinkError.
  Probe(const Header& header, const Candidates& candidates, const Recipe& recipe);

  const Offers& offers() const { return offers_; }

  // All at once. The results are in the same order.
  std::vector<Facts> run(const std::vector<std::pair<Basics, Experiment>>& experiments) const;

 private:
  std::map<int, Facts> ask(const Words& arguments) const;

  std::unique_ptr<Builder> builder_;  // Keeps the program in the cache.
  std::filesystem::path program_;
  std::filesystem::path directory_;
  Offers offers_;
};

// The lines that bring in the pool's type.
std::string pool_declarations(const Header& header, const Candidates& candidates);

}  // namespace poolcheck::cli
