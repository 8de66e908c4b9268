#include "infer/outline.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "infer/vocabulary.hpp"

namespace poolcheck::cli {
namespace {

constexpr int kDeepestScope = 64;

Place place_of(const Token& token) { return {unescaped_path(token.file), token.line}; }

// A word whose parentheses are not a parameter list.
bool takes_operand(std::string_view word) {
  return is_among(word,
                  "__attribute__ alignas decltype noexcept requires explicit __declspec throw "
                  "sizeof static_assert __asm__ typeof __typeof__");
}

Variable variable_of(Tokens tokens) {
  const std::size_t value =
      std::min(find_outside_groups(tokens, "="), find_outside_groups(tokens, "{"));
  Variable variable{"", "", value < tokens.size()};
  tokens = tokens.first(value);
  const bool is_named = tokens.size() > 1 && tokens.back().is_word() &&
                        tokens[tokens.size() - 2].text != "::" &&
                        !(tokens.size() == 2 && tokens.front().text == "const") &&
                        !is_among(tokens.back().text, "int long short char unsigned const");
  if (is_named) variable.name = tokens.back().text;
  variable.type = spelled(tokens.first(tokens.size() - (is_named ? 1 : 0)));
  if (variable.type.ends_with("...")) variable.has_default = true;  // A pack may be empty.
  return variable;
}

// Of what lies between the brackets at `open`.
std::vector<Variable> variables_in(Tokens tokens, std::size_t open) {
  std::vector<Variable> variables;
  const std::size_t end = after_group(tokens, open);
  if (end < open + 2) return variables;
  for (const Tokens part : split_at_commas(tokens.subspan(open + 1, end - open - 2))) {
    if (spelled(part) != "void") variables.push_back(variable_of(part));
  }
  return variables;
}

// The "(" of the parameter list, if this declares a function.
std::optional<std::size_t> parameter_list(Tokens head) {
  std::size_t from = 0;
  while (true) {
    const std::size_t open = from + find_outside_groups(head.subspan(from), "(");
    if (open == head.size() || find_outside_groups(head, "=") < open) return std::nullopt;
    if (open > 0 && head[open - 1].is_word() && !takes_operand(head[open - 1].text)) return open;
    from = after_group(head, open);
  }
}

struct Declaration {
  Tokens head;  // After any template<...>, up to the body or the ";".
  Tokens body;  // Without the braces.
  bool has_body = false;
  bool is_template = false;
  std::vector<Variable> template_parameters;
};

// Whether the "{" at `brace` is a value's or a requirement's, rather than a body's.
bool is_initializer(Tokens tokens, std::size_t brace) {
  const Tokens head = tokens.first(brace);
  if (head.empty() || find_outside_groups(head, "operator") < brace) return false;
  if (head.back().text == "requires") return true;
  const auto open = parameter_list(head);
  if (!open) {
    return std::none_of(head.begin(), head.end(), [](const Token& token) {
      return is_among(token.text, "class struct union enum namespace extern");
    });
  }
  const bool in_member_initializers = find_outside_groups(head.subspan(*open), ":") < brace - *open;
  return in_member_initializers && (head.back().is_word() || head.back().text == ">");
}

// Takes the first declaration off `tokens`.
Declaration next_declaration(Tokens& tokens) {
  Declaration declaration;
  while (tokens.size() > 1 && tokens[0].text == "template" && tokens[1].text == "<") {
    declaration.is_template = true;
    declaration.template_parameters = variables_in(tokens, 1);
    tokens = tokens.subspan(after_group(tokens, 1));
  }
  std::size_t at = 0;
  while (at < tokens.size() && tokens[at].text != ";") {
    const std::string_view text = tokens[at].text;
    const std::size_t next = is_among(text, "( [ {") ? after_group(tokens, at) : at + 1;
    if (text == "{" && !is_initializer(tokens, at)) {
      declaration.head = tokens.first(at);
      declaration.body = tokens.subspan(at + 1, std::max(next - at, std::size_t{2}) - 2);
      declaration.has_body = true;
      tokens = tokens.subspan(next);
      return declaration;
    }
    at = next;
  }
  declaration.head = tokens.first(at);
  tokens = tokens.subspan(std::min(at + 1, tokens.size()));
  return declaration;
}

std::optional<Function> function_of(Tokens head) {
  const auto open = parameter_list(head);
  if (!open || find_outside_groups(head, "operator") < head.size()) return std::nullopt;
  const Tokens tail = head.subspan(after_group(head, *open));
  const std::string ending = spelled(tail);
  const bool is_definition_outside = *open > 1 && head[*open - 2].text == "::";
  if (ending.ends_with("=delete") || is_definition_outside) return std::nullopt;
  Function function;
  function.name = head[*open - 1].text;
  if (*open > 1 && head[*open - 2].text == "~") function.name.insert(0, "~");
  function.result =
      spelled(head.first(*open - 1)) + " " + spelled(tail.subspan(find_outside_groups(tail, "->")));
  function.parameters = variables_in(head, *open);
  function.is_const = ending.starts_with("const");
  function.is_pure = ending.ends_with("=0");
  function.place = place_of(head[*open - 1]);
  return function;
}

class Outliner {
 public:
  void read_scope(Tokens tokens, const std::string& scope, Class* owner, bool is_public) {
    if (++depth_ > kDeepestScope) tokens = {};
    while (!tokens.empty()) {
      if (tokens.size() > 1 && is_among(tokens[0].text, "public protected private")) {
        is_public = tokens[0].text == "public";
        tokens = tokens.subspan(2);
        continue;
      }
      const Declaration declaration = next_declaration(tokens);
      if (!declaration.head.empty()) read(declaration, scope, owner, is_public);
    }
    --depth_;
  }

  Outline outline;

 private:
  void read(const Declaration& declaration, const std::string& scope, Class* owner,
            bool is_public) {
    const Tokens head = declaration.head;
    const std::string_view first = head[0].text;
    if (is_among(first, "friend enum static_assert")) return;
    if (first == "using" || (first == "typedef" && !declaration.has_body)) {
      if (is_public && !declaration.is_template) read_alias(head, scope);
    } else if (std::optional<Function> function = function_of(head)) {
      function->is_public = is_public;
      if (owner != nullptr) owner->functions.push_back(*function);
      if (scope.empty()) outline.functions.push_back(*function);
    } else if (!declaration.has_body) {
      if (owner == nullptr || first == "static") return;
      (is_public ? owner->public_fields : owner->other_fields).push_back(variable_of(head));
    } else if (const std::size_t word = find_outside_groups(head, "namespace");
               word < head.size()) {
      const Tokens rest = head.subspan(word + 1);
      const std::string name = spelled(rest.first(find_outside_groups(rest, "__attribute__")));
      const bool is_transparent = name.empty() || first == "inline";
      read_scope(declaration.body, is_transparent ? scope : scope + name + "::", nullptr, true);
    } else if (first == "extern") {
      read_scope(declaration.body, scope, nullptr, true);
    } else if (is_public) {
      read_class(declaration, scope);
    }
  }

  void read_alias(Tokens head, const std::string& scope) {
    if (head[0].text == "typedef") {
      const Variable alias = variable_of(head.subspan(1));
      outline.aliases.push_back({alias.name, scope, bare_name(alias.type)});
    } else if (head.size() > 3 && head[2].text == "=") {
      outline.aliases.push_back(
          {std::string(head[1].text), scope, bare_name(spelled(head.subspan(3)))});
    }
  }

  void read_class(const Declaration& declaration, const std::string& scope) {
    const std::size_t colon = find_outside_groups(declaration.head, ":");
    Tokens title = declaration.head.first(colon);
    const bool is_struct = find_outside_groups(title, "struct") < colon;
    if (!is_struct && find_outside_groups(title, "class") == colon) return;
    if (title.back().text == "final") title = title.first(title.size() - 1);
    // A specialisation, or a private class that is defined outside its owner.
    if (title.size() < 2 || !title.back().is_word() || title[title.size() - 2].text == "::") return;

    Class found;
    found.name = title.back().text;
    found.scope = scope;
    found.is_template = declaration.is_template;
    found.template_parameters = declaration.template_parameters;
    found.place = place_of(title.back());
    for (const Tokens base : split_at_commas(declaration.head.subspan(colon))) {
      if (is_struct || find_outside_groups(base, "public") < base.size()) {
        found.bases.push_back(bare_name(spelled(base)));
      }
    }
    read_scope(declaration.body, scope + found.name + "::", &found, is_struct);
    outline.classes.push_back(std::move(found));
  }

  int depth_ = 0;
};

}  // namespace

const Class* Outline::find(const std::string& name, const std::string& scope) const {
  const auto nearest = [&](const std::string& wanted) {
    const Class* best = nullptr;
    for (const Class& candidate : classes) {
      if (candidate.name != wanted) continue;
      if (best == nullptr || scope.starts_with(candidate.scope)) best = &candidate;
    }
    return best;
  };
  if (const Class* found = nearest(name)) return found;
  for (const Alias& alias : aliases) {
    if (alias.name == name) return nearest(alias.target);
  }
  return nullptr;
}

Outline outline_of(Tokens tokens) {
  Outliner outliner;
  outliner.read_scope(tokens, "", nullptr, true);
  return std::move(outliner.outline);
}

std::string bare_name(const std::string& type) {
  std::string last;
  std::string word;
  for (const char character : type.substr(0, type.find('<')) + " ") {
    if (std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_') {
      word += character;
      continue;
    }
    if (!word.empty() && word != "const") last = word;
    word.clear();
  }
  return last;
}

}  // namespace poolcheck::cli
