#include "regex/chain.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace route_router::regex {
namespace {

using Result = Program::Result;

// Then PCRE2 takes over, with its defences against runaway patterns.
constexpr int kMaxRetries = 200;

bool has_control_char(Word word) { return ((word - each_byte(' ')) & each_byte(0x80)) != 0; }

}  // namespace

Chain::Chain(const Tree& tree) {
  std::vector<Step> steps;
  if (tree.group_count > kMaxGroups || !add(tree.root, steps)) return;
  group_count_ = tree.group_count;
  settle_choices(steps);
  steps_ = decltype(steps_)(std::move(steps));
  footprint_.add(steps_.heap_bytes());
}

bool Chain::add(const Node& node, std::vector<Step>& steps) {
  std::size_t first = steps.size();
  if (node.kind == Kind::kLiteral && node.text.size() <= kMaxTableIdBytes) {
    add_literal(node, steps);
  } else if (node.kind == Kind::kSet) {
    steps.push_back(class_step(node.set, 1, 1, false));
  } else if (node.kind == Kind::kRepeat && node.greed != Greed::kLazy &&
             node.child().kind == Kind::kSet) {
    steps.push_back(class_step(node.child().set, node.min, node.max,
                               node.greed == Greed::kGreedy && node.min < node.max));
  } else if (node.kind == Kind::kSequence || node.kind == Kind::kGroup) {
    for (const Node& child : node.children) {
      if (!add(child, steps)) return false;
    }
  } else {
    return false;
  }
  if (node.group != 0) {
    groups_[node.group - 1][0] = first;
    groups_[node.group - 1][1] = steps.size();
  }
  return steps.size() <= kMaxSteps;
}

void Chain::add_literal(const Node& node, std::vector<Step>& steps) {
  for (std::size_t at = 0; at < node.text.size(); at += sizeof(Word)) {
    char bytes[sizeof(Word)] = {};
    char free_case[sizeof(Word)] = {};
    Step& step = steps.emplace_back();
    step.literal = true;
    step.min = step.max = node.text.copy(bytes, sizeof bytes, at);
    for (std::size_t i = 0; i < step.min; ++i) {
      if (node.fold && is_ascii_letter(static_cast<unsigned char>(bytes[i]))) free_case[i] = 0x20;
    }
    step.low = load_word(bytes);
    step.high = load_word(free_case);
  }
}

Chain::Step Chain::class_step(const CharSet& set, int min, int max, bool gives_back) {
  only_literals_ = false;
  Step step;
  for (const Range& range : set.ranges()) {
    for (char32_t c = range.first; c <= std::min<char32_t>(range.last, 0x7F); ++c) {
      (c < 64 ? step.low : step.high) |= Word{1} << (c & 63);
    }
  }
  step.min = std::min<int>(min, UINT16_MAX);
  step.max = std::min<int>(max, UINT16_MAX);
  step.gives_back = gives_back;
  step.takes_printable = step.low >> ' ' == UINT32_MAX && step.high == UINT64_MAX;
  return step;
}

// A character given back is of no use at the end, or before a literal that starts with another.
void Chain::settle_choices(std::vector<Step>& steps) {
  int later = 0;  // the fewest bytes that the later steps take
  for (std::size_t i = steps.size(); i-- > 0;) {
    Step& step = steps[i];
    if (i + 1 == steps.size()) {
      step.gives_back = false;
    } else if (step.gives_back && steps[i + 1].literal) {
      auto first = *reinterpret_cast<const unsigned char*>(&steps[i + 1].low);
      step.gives_back = step.has(first) || (is_ascii_letter(first) && step.has(first ^ 32));
    }
    if (step.gives_back) step.leaves = std::min<int>(later, UINT8_MAX);
    later += step.min;
  }
}

// `starts` gets where each step began, and then where the match ended; the first is given.
inline Result Chain::run(const char* text, std::size_t size, bool whole, std::size_t* starts,
                         int& retries) const {
  const Step* steps = steps_.items().data();
  std::size_t count = steps_.items().size();
  std::size_t at = starts[0];
  for (std::size_t i = 0;;) {
    for (; i < count; starts[++i] = at) {
      const Step& step = steps[i];
      if (step.literal) {
        if (size - at < step.min || !step.starts(text + at)) break;
        at += step.min;
        continue;
      }
      if (size - at < step.leaves) break;
      std::size_t limit = std::min(size - step.leaves, at + step.max);
      while (step.takes_printable && at < limit && !has_control_char(load_word(text + at)))
        at += sizeof(Word);
      at = std::min(at, limit);
      while (at < limit && step.has(text[at])) ++at;
      if (at - starts[i] < step.min) break;
    }
    if (i == count && (!whole || at == size)) return Result::kMatch;

    // Back to the latest class that can give a character back.
    while (i > 0 && !(steps[i - 1].gives_back && starts[i] - starts[i - 1] > steps[i - 1].min)) --i;
    if (i == 0) return Result::kNoMatch;
    if (++retries > kMaxRetries) return Result::kGaveUp;
    std::size_t least = starts[i - 1] + steps[i - 1].min;
    at = starts[i] - 1;
    while (steps[i].literal && at > least && !steps[i].starts(text + at)) --at;
    starts[i] = at;
  }
}

Result Chain::match(std::string_view text, bool search, std::size_t from,
                    Captures* captures) const {
  PaddedText padded(text);
  std::size_t starts[kMaxSteps + 1];
  int retries = 0;
  Result result = Result::kNoMatch;
  do {
    starts[0] = from;
    result = run(padded.bytes, text.size(), !search, starts, retries);
  } while (search && result == Result::kNoMatch && from++ < text.size());
  if (result != Result::kMatch || captures == nullptr) return result;

  auto between = [&](std::size_t first, std::size_t last) {
    return std::string_view(text.data() + starts[first], starts[last] - starts[first]);
  };
  captures->resize(group_count_ + 1);
  (*captures)[0] = between(0, steps_.items().size());
  for (int group = 0; group < group_count_; ++group) {
    (*captures)[group + 1] = between(groups_[group][0], groups_[group][1]);
  }
  return result;
}

}  // namespace route_router::regex
