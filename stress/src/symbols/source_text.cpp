#include "symbols/source_text.hpp"

#include <fstream>

namespace poolcheck::stress {
namespace {

std::string bare_code(std::string line) {
  for (std::size_t begin = 0; (begin = line.find("/*")) != std::string::npos;) {
    const std::size_t end = line.find("*/", begin + 2);
    line.erase(begin, end == std::string::npos ? end : end + 2 - begin);
  }
  line = line.substr(0, line.find("//"));
  std::erase_if(line, [](unsigned char c) { return c <= ' ' || c > '~'; });
  return line;
}

}  // namespace

std::string code_on_line(const std::string& file, std::size_t number, bool into_body) {
  std::ifstream stream(file);
  std::string code;
  for (std::string line; number > 0 && std::getline(stream, line);) {
    if (number-- > 1) continue;
    code += bare_code(line);
    number = into_body && code.ends_with('{') ? 1 : 0;
  }
  return code;
}

std::string quoted_text_in(const std::string& file) {
  std::ifstream stream(file);
  std::string text;
  for (std::string line; std::getline(stream, line);) {
    const std::size_t first = line.find('"');
    if (first != std::string::npos) text += line.substr(first, line.rfind('"') - first) + '\n';
  }
  return text;
}

}  // namespace poolcheck::stress
