#include "base/yaml/credentials.h"

#include <algorithm>

#include "base/interrupt.h"
#include "base/keys.h"
#include "base/text.h"

namespace route_router::yaml {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

// Plain words end the text from here on. Before, it has a digit, a sign, or a word that sets one
// thing to another.
std::size_t start_of_plain_words(std::string_view text) {
  const auto is_plain = [](char c) { return is_ascii_letter(c) || contains(" \n,.-()", c); };
  std::size_t start = std::find_if_not(text.rbegin(), text.rend(), is_plain).base() - text.begin();
  const std::size_t verb = text.rfind(" is ");
  return verb == kNowhere ? start : std::max(start, verb + 1);
}

// "user:secret@host" or "user/secret@host", with or without a scheme.
bool is_login(std::string_view word) {
  const std::size_t at = word.rfind('@');
  return at != kNowhere && word.find_first_of(":/") < at;
}

std::size_t find_credential(std::string_view text) {
  std::size_t found = kNowhere;
  // "password" and "secret key" in Chinese, which has no spaces between words.
  for (const char* word : {"\u5BC6\u7801", "\u53E3\u4EE4", "\u5BC6\u94A5"}) {
    found = std::min(found, text.find(word));
  }
  for (const std::string_view line : split(text, '\n')) {
    for (const std::string_view word : split(line, ' ')) {
      poll_interrupt();
      if (is_login(word)) found = std::min<std::size_t>(found, word.data() - text.data());
    }
  }
  const std::size_t plain = start_of_plain_words(text);
  std::size_t before = 0;  // where the last word starts, for "API key"
  for (std::size_t start = 0; start < std::min(found, plain); ++start) {
    poll_interrupt();
    const std::size_t end =
        std::find_if_not(text.begin() + start, text.end(), is_key_char) - text.begin();
    if (end == start) continue;
    if (end < plain && names_secret(text.substr(start, end - start))) return start;
    if (end < plain && names_secret(text.substr(before, end - before))) return before;
    before = start;
    start = end;
  }
  return found;
}

}  // namespace

bool names_secret(std::string_view name) {
  constexpr std::string_view kEndings[] = {
      "password",  "passwd",    "pwd",    "passphrase", "secret",     "token",      "credentials",
      "accesskey", "secretkey", "apikey", "privatekey", "credential", "jaasconfig", "accesskeyid"};
  const std::string loose = loose_key(name);
  // Only as a word of their own: "bypass" is none.
  constexpr std::string_view kWords = "pass pw psw pswd passw creds";
  constexpr std::string_view kPassword[] = {"password"};
  const std::string word = ascii_lower(name.substr(name.find_last_of("-_. ") + 1));
  const bool is_misspelt = word.starts_with('p') && word.size() >= 7 && word.size() <= 9 &&
                           contains(word, "w") && word != "passwords" &&
                           nearest_name(word, kPassword);
  return is_misspelt || is_listed(word, kWords) ||
         std::ranges::any_of(kEndings,
                             [&](std::string_view ending) { return loose.ends_with(ending); });
}

std::string without_credentials(std::string_view prose) {
  const std::size_t cut = find_credential(prose);
  return std::string(prose.substr(0, cut)).append(cut == kNowhere ? "" : "...");
}

}  // namespace route_router::yaml
