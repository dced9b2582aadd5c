#include "regex/program.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <exception>
#include <new>
#include <utility>

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "regex/analysis.h"

namespace route_router::regex {
namespace {

// PCRE2's compiled form holds 64 KB, and compiling cannot be cancelled.
constexpr std::size_t kMaxEmittedBytes = std::size_t{128} << 10;
// PCRE2 tries a class's ranges in turn, so the steps of a pattern with a wide class are slow.
// An unmetered match cannot be cancelled, and gets fewer steps to make up for it.
constexpr std::size_t kWideClass = 50;
constexpr std::size_t kStepsTimesRanges = 500000;

// A metered pattern has callouts, which count the steps of a match. kStateCallout also marks a
// state: what happens after it depends on nothing but its place in the pattern and in the text, so
// a second visit can only fail again.
constexpr int kStepCallout = 1;
constexpr int kStateCallout = 2;

[[noreturn]] void throw_too_complex() {
  throw Error(ErrorKind::kLimit, "pattern is too complex to compile",
              "Split it into several rules, or lower its counts.");
}

class Emitter {
 public:
  explicit Emitter(const EmitOptions& options)
      : options_(options),
        alphabet_(options.alphabet & ~CharSet{{0xD800, 0xDFFF}}),
        marks_states_(options.metered && !options.has_backref) {}

  Emitted run(const Node& root) {
    result_.utf = alphabet_.ranges().back().last > 0x7F;
    out_ = options_.search ? "(?s:.*?)\\K" : "";
    item(root);
    if (!options_.search) out_ += "\\z";
    if (!options_.metered && widest_class_ > kWideClass) {
      out_.insert(0, fmt::format("(*LIMIT_MATCH={})", kStepsTimesRanges / widest_class_));
    }
    result_.pattern = std::move(out_);
    return std::move(result_);
  }

 private:
  void item(const Node& node) {
    poll_interrupt();
    if (out_.size() > kMaxEmittedBytes) throw_too_complex();
    switch (node.kind) {
      case Kind::kLiteral:
      case Kind::kSet:
        text(node);
        return callout(marks_states_);
      case Kind::kSequence:
        for (const Node& child : node.children) item(child);
        return;
      case Kind::kAlternation:
        return alternation(node);
      case Kind::kGroup:
        return enclose(node.group != 0 && capturing_ ? open_group(node.group) : "(?:",
                       node.child());
      case Kind::kRepeat:
        return repeat(node);
      case Kind::kAnchor:
        return anchor(node);
      case Kind::kLookahead:
        return enclose_unmarked(node.negated ? "(?!" : "(?=", node.child());
      case Kind::kLookbehind:
        return lookbehind(node);
      case Kind::kAtomic:
        return enclose_unmarked("(?>", node.child());
      case Kind::kBackref:
        return backref(node);
    }
  }

  void callout(bool state) {
    if (options_.metered) out_ += fmt::format("(?C{})", state ? kStateCallout : kStepCallout);
  }

  const char* open_group(int group) {
    result_.groups.push_back(group);
    return "(";
  }

  void enclose(const char* opening, const Node& body) {
    out_ += opening;
    item(body);
    out_ += ')';
  }

  // For a body in which a place in the pattern is not the whole state of the match.
  void enclose_unmarked(const char* opening, const Node& body) {
    bool outer = std::exchange(marks_states_, false);
    enclose(opening, body);
    marks_states_ = outer;
  }

  void character(char32_t c) {
    if (is_ascii_alnum(c) || c == '_') {
      out_ += static_cast<char>(c);
    } else {
      out_ += fmt::format(R"(\x{{{:x}}})", static_cast<unsigned>(c));
    }
  }

  void set(const CharSet& chars) {
    CharSet possible = chars & alphabet_;
    widest_class_ = std::max(widest_class_, possible.ranges().size());
    out_ += possible.empty() ? "[^\\s\\S" : "[";
    for (const Range& range : possible.ranges()) {
      character(range.first);
      if (range.last == range.first) continue;
      out_ += '-';
      character(range.last);
    }
    out_ += ']';
  }

  void text(const Node& node) {
    if (node.kind == Kind::kSet) return set(node.set);
    if (node.text.size() > kMaxTableIdBytes) return set({});
    for (std::size_t at = 0; at < node.text.size();) {
      char32_t c = next_char(node.text, at);
      if (!alphabet_.contains(c)) {
        set({});
      } else if (node.fold && is_ascii_letter(c)) {
        out_ += {'[', static_cast<char>(c), static_cast<char>(c ^ 32), ']'};
      } else {
        character(c);
      }
    }
  }

  void alternation(const Node& node) {
    std::vector<const Node*> branches;
    if (options_.branches) {
      branches = options_.branches(node);
    } else {
      for (const Node& child : node.children) branches.push_back(&child);
    }
    if (branches.empty()) return set({});
    const char* separator = "(?:";
    for (const Node* branch : branches) {
      out_ += std::exchange(separator, "|");
      callout(false);
      item(*branch);
    }
    out_ += ')';
  }

  void quantifier(int min, int max, Greed greed) {
    out_ += fmt::format("{{{},{}}}", min, max == kUnbounded ? "" : std::to_string(max));
    if (greed != Greed::kGreedy) out_ += greed == Greed::kLazy ? '?' : '+';
  }

  void repeat(const Node& node) {
    const Node& body = node.child();
    if (node.max == 0) return;
    if (body.kind == Kind::kSet || body.kind == Kind::kLiteral) return repeat_char(node);
    if (node.greed == Greed::kPossessive) {
      // In Java each round is atomic too.
      out_ += "(?>";
      enclose_unmarked("(?>", body);
      quantifier(node.min, node.max, Greed::kGreedy);
      out_ += ')';
    } else if (marks_states_ && node.min == node.max) {
      for (int round = 0; round < node.min; ++round) item(body);
    } else {
      // PCRE2 copies a counted group, and the copies' callouts cannot be told apart.
      if (node.min > 1 || (node.max > 1 && node.max != kUnbounded)) {
        enclose_unmarked("(?:", body);
      } else {
        enclose("(?:", body);
      }
      quantifier(node.min, node.max, node.greed);
    }
    callout(false);
  }

  // A state is marked only after a character was taken: before that, it also matters whether the
  // round of an enclosing loop is still empty.
  void repeat_char(const Node& node) {
    bool split = marks_states_ && node.min == 0;
    if (split) out_ += "(?:";
    text(node.child());
    quantifier(split ? 1 : node.min, node.max, node.greed);
    callout(marks_states_ && !(split && node.greed == Greed::kPossessive));
    if (!split) return;
    out_ += ')';
    quantifier(0, 1, node.greed);
    callout(false);
  }

  // In `form`, % stands for the anchor's set and ~ for "not between \r and \n".
  void anchor_form(std::string_view form, const CharSet& chars) {
    for (char c : form) {
      if (c == '%') {
        set(chars);
      } else if (c != '~') {
        out_ += c;
      } else if (chars.contains('\r')) {
        out_ += R"((?!(?<=\r)\n))";
      }
    }
  }

  void anchor(const Node& node) {
    switch (node.anchor) {
      case Anchor::kTextStart:
        return anchor_form(R"(\A)", node.set);
      case Anchor::kTextEnd:
        return anchor_form(R"(\z)", node.set);
      case Anchor::kPreviousMatch:
        return anchor_form(R"(\G)", node.set);
      case Anchor::kFinalLineEnd:
        return anchor_form(node.set.contains('\r') ? R"((?=\z|\r\n\z|~%\z))" : R"((?=\z|%\z))",
                           node.set);
      case Anchor::kLineEnd:
        return anchor_form(R"((?=\z|~%))", node.set);
      case Anchor::kLineStart:
        return anchor_form(R"((?!\z)(?=\A|(?<=%)~))", node.set);
      case Anchor::kWordBoundary:
        return anchor_form("(?=(?<=%)(?!%)|(?<!%)(?=%))", node.set);
      case Anchor::kNotWordBoundary:
        return anchor_form("(?!(?<=%)(?!%)|(?<!%)(?=%))", node.set);
    }
  }

  // PCRE2 steps back only by a fixed length, so step back by each possible one and look ahead from
  // there. A helper group holds the rest of the text, to check that the body ends where it began.
  void lookbehind(const Node& node) {
    Length length = length_of(node.child());
    bool varies = length.min != length.max;
    bool outer = std::exchange(capturing_, capturing_ && !varies);
    out_ += node.negated ? "(?!" : "(?=";
    if (varies) out_.append("(?=").append(open_group(0)).append("(?s:.*+)))");
    std::string rest = fmt::format(R"(\g{{{}}}\z)", result_.groups.size());
    for (int back = length.min; back <= length.max; ++back) {
      out_ += back == length.min ? "(?:(?<=(?=" : "|(?<=(?=";
      enclose_unmarked("(?:", node.child());
      out_ += fmt::format("{})(?s:.{{{}}}))", varies ? rest : "", back);
    }
    out_ += "))";
    capturing_ = outer;
  }

  void backref(const Node& node) {
    auto group = std::find(result_.groups.begin(), result_.groups.end(), node.group);
    if (group == result_.groups.end()) return set({});
    out_ +=
        fmt::format(R"((?{}:\g{{{}}}))", node.fold ? "i" : "", group - result_.groups.begin() + 1);
    callout(false);
  }

  const EmitOptions& options_;
  CharSet alphabet_;
  bool marks_states_;  // whether kStateCallout may be emitted here
  bool capturing_ = true;
  std::size_t widest_class_ = 0;
  std::string out_;
  Emitted result_;
};

}  // namespace

CharSet alphabet_of(std::string_view text) {
  std::vector<Range> ranges = {{0, 0x7F}};
  for (std::size_t at = 0; at < text.size();) {
    if (char32_t c = next_char(text, at); c > 0x7F) ranges.push_back({c, c});
  }
  return CharSet(std::move(ranges));
}

Emitted emit(const Node& root, const EmitOptions& options) { return Emitter(options).run(root); }

namespace {

constexpr std::uint32_t kQuickMatchLimit = 10000;
constexpr std::uint64_t kHardSteps = 20000000;
constexpr std::uint32_t kQuickHeapKb = 8 << 10;
// Each place to backtrack to holds a copy of every group.
constexpr std::uint32_t kHardHeapKb = 64 << 10;
constexpr std::size_t kJitStackBytes = std::size_t{1} << 20;

template <typename T>
T* allocated(T* pointer) {
  if (pointer == nullptr) throw std::bad_alloc();
  return pointer;
}

// What PCRE2 needs beside a pattern, shared by all programs and kept for good.
struct Workspace {
  pcre2_compile_context* compile = nullptr;
  pcre2_match_context* quick = nullptr;
  pcre2_match_context* hard = nullptr;
  pcre2_jit_stack* jit_stack = nullptr;
  pcre2_match_data* data = nullptr;
  const PCRE2_SIZE* offsets = nullptr;
  std::uint32_t groups = 0;

  void prepare(std::uint32_t group_count) {
    if (compile == nullptr) compile = allocated(pcre2_compile_context_create(nullptr));
    // One group of the tree can take several of PCRE2's.
    pcre2_set_parens_nest_limit(compile, 1500);
    prepare_context(quick, kQuickMatchLimit, kQuickHeapKb);
    prepare_context(hard, UINT32_MAX, kHardHeapKb);
    if (data != nullptr && group_count <= groups) return;
    pcre2_match_data* larger = allocated(pcre2_match_data_create(group_count + 1, nullptr));
    pcre2_match_data_free(data);
    data = larger;
    offsets = pcre2_get_ovector_pointer(data);
    groups = group_count;
  }

  bool prepare_jit() {
    if (jit_stack == nullptr) jit_stack = pcre2_jit_stack_create(32768, kJitStackBytes, nullptr);
    pcre2_jit_stack_assign(quick, nullptr, jit_stack);
    return jit_stack != nullptr;
  }

  static void prepare_context(pcre2_match_context*& context, std::uint32_t match_limit,
                              std::uint32_t heap_kb) {
    if (context == nullptr) context = allocated(pcre2_match_context_create(nullptr));
    pcre2_set_match_limit(context, match_limit);
    pcre2_set_heap_limit(context, heap_kb);
  }
};

constinit Workspace workspace;

// What the callouts of one call of try_hard() have seen.
struct HardMatch {
  std::vector<bool> visited;  // by place in the pattern, then in the text
  std::uint64_t steps = 0;
  std::exception_ptr interrupt;
};

// Nothing may be thrown through PCRE2.
int on_callout(pcre2_callout_block* block, void* data) noexcept {
  auto& match = *static_cast<HardMatch*>(data);
  try {
    poll_interrupt();
  } catch (...) {
    match.interrupt = std::current_exception();
    return PCRE2_ERROR_CALLOUT;
  }
  if (++match.steps > kHardSteps) return PCRE2_ERROR_MATCHLIMIT;
  if (block->callout_number != kStateCallout) return 0;
  std::size_t state =
      block->pattern_position * (block->subject_length + 1) + block->current_position;
  if (match.visited[state]) return 1;
  match.visited[state] = true;
  return 0;
}

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

std::size_t size_info(const pcre2_code* code, std::uint32_t what) {
  std::size_t size = 0;
  pcre2_pattern_info(code, what, &size);
  return size;
}

}  // namespace

void Program::Free::operator()(pcre2_code* code) const { pcre2_code_free(code); }

Program::Program(const Emitted& emitted)
    : groups_(emitted.groups), pattern_bytes_(emitted.pattern.size()) {
  workspace.prepare(groups_.size());
  // Auto-possessification wrongly fails a+(?:b)?+a on "aa" in PCRE2 10.42. The start optimizations
  // gain nothing here, and would skip callouts.
  std::uint32_t options = PCRE2_ANCHORED | PCRE2_NO_AUTO_POSSESS | PCRE2_NO_START_OPTIMIZE |
                          (emitted.utf ? PCRE2_UTF : 0);
  int error = 0;
  PCRE2_SIZE offset = 0;
  code_.reset(pcre2_compile(bytes_of(emitted.pattern), emitted.pattern.size(), options, &error,
                            &offset, workspace.compile));
  if (code_ == nullptr && error == PCRE2_ERROR_HEAP_FAILED) throw std::bad_alloc();
  if (code_ == nullptr) throw_too_complex();
  footprint_.add(size_info(code_.get(), PCRE2_INFO_SIZE));
  footprint_.add(groups_);
}

Program::Result Program::try_quickly(std::string_view text, std::size_t from, Captures* captures) {
  if (runs_ < kRunsBeforeJit && ++runs_ == kRunsBeforeJit) [[unlikely]] {
    jitted_ = workspace.prepare_jit() && pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE) == 0;
    footprint_.add(size_info(code_.get(), PCRE2_INFO_JITSIZE));
  }
  auto* match = jitted_ ? pcre2_jit_match : pcre2_match;
  return finish(match(code_.get(), bytes_of(text), text.size(), from, PCRE2_NO_UTF_CHECK,
                      workspace.data, workspace.quick),
                workspace.offsets, text, captures);
}

Program::Result Program::try_hard(std::string_view text, std::size_t from, Captures* captures) {
  HardMatch match;
  match.visited.resize((pattern_bytes_ + 1) * (text.size() + 1));
  // Match data keeps the heap that a match took.
  std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> data(
      allocated(pcre2_match_data_create(groups_.size() + 1, nullptr)), pcre2_match_data_free);
  pcre2_set_callout(workspace.hard, on_callout, &match);
  int status = pcre2_match(code_.get(), bytes_of(text), text.size(), from, PCRE2_NO_UTF_CHECK,
                           data.get(), workspace.hard);
  if (match.interrupt) std::rethrow_exception(match.interrupt);
  return finish(status, pcre2_get_ovector_pointer(data.get()), text, captures);
}

Program::Result Program::finish(int status, const std::size_t* offsets, std::string_view text,
                                Captures* captures) const {
  if (status == PCRE2_ERROR_NOMATCH) return Result::kNoMatch;
  if (status == PCRE2_ERROR_NOMEMORY) throw std::bad_alloc();
  if (status < 0) return Result::kGaveUp;
  for (int i = 0; captures != nullptr && i < status; ++i) {
    std::size_t begin = offsets[2 * i];
    int group = i > 0 ? groups_[i - 1] : 0;
    if (begin == PCRE2_UNSET || (group == 0 && i > 0)) continue;
    (*captures)[group] = {text.data() + begin, offsets[2 * i + 1] - begin};
  }
  return Result::kMatch;
}

}  // namespace route_router::regex
