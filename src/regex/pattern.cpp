#include "regex/pattern.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "base/meter.h"
#include "regex/pruner.h"

namespace route_router::regex {
namespace {

// A pattern larger than this, by its Facts, is compiled anew for each text.
constexpr std::size_t kLargePattern = 16000;

// A large pattern's tree, kept so that it can be pruned for each text.
struct PrunedTree {
  explicit PrunedTree(Tree parsed) : tree(std::move(parsed)), pruner(tree.root) {
    walk(tree.root, [this](const Node& node) {
      footprint.add(node.text);
      footprint.add(node.set.ranges());
      footprint.add(node.children);
    });
  }

  Tree tree;
  Pruner pruner;
  Footprint footprint;
};

// A large pattern's program for the last text, which often suits the next one too.
struct LastProgram {
  explicit LastProgram(Emitted source) : emitted(std::move(source)), program(emitted) {
    footprint.add(emitted.pattern);
  }

  Emitted emitted;
  Program program;
  Footprint footprint;
};

}  // namespace

struct Pattern::Details {
  std::string regex;
  bool ignore_case = false;
  bool uses_unicode_data = false;
  int group_count = 0;
  Facts facts;
  GroupNames group_names;
  Program programs[2][2];  // by whether they search, and whether the text is ASCII
  std::unique_ptr<PrunedTree> pruned;
  std::unique_ptr<LastProgram> last;
  Footprint footprint;
};

Pattern::Pattern(std::string regex, bool ignore_case) : details_(std::make_unique<Details>()) {
  Tree tree = parse(regex, ignore_case);
  details_->facts = analyze(tree);
  details_->regex = std::move(regex);
  details_->ignore_case = ignore_case;
  details_->uses_unicode_data = tree.uses_unicode_data;
  details_->group_names = std::move(tree.group_names);
  details_->group_count = tree.group_count;
  chain_ = Chain(tree);
  if (is_large_for(Subject("")) && !chain_.takes(false)) {
    details_->pruned = std::make_unique<PrunedTree>(std::move(tree));
    // What is too large even for the empty text is refused now.
    program(Subject(""), false);
  }
  details_->footprint.add(sizeof(Details) + 96 * group_names().size());
  details_->footprint.add(details_->regex);
}

Pattern::Pattern(Pattern&&) noexcept = default;
Pattern& Pattern::operator=(Pattern&&) noexcept = default;
Pattern::~Pattern() = default;

const std::string& Pattern::regex() const { return details_->regex; }
Tree Pattern::tree() const { return parse(details_->regex, details_->ignore_case); }
int Pattern::group_count() const { return details_->group_count; }
const Facts& Pattern::facts() const { return details_->facts; }
const GroupNames& Pattern::group_names() const { return details_->group_names; }

bool Pattern::is_reliable(int group) const {
  const std::vector<int>& unreliable = facts().unreliable_groups;
  return !std::binary_search(unreliable.begin(), unreliable.end(), group);
}

void Pattern::find_all(const Subject& subject, Captures& captures,
                       const std::function<void(const Captures&)>& visit) const {
  std::string_view text = subject.text;
  for (std::size_t from = 0; text.size() - from >= static_cast<std::size_t>(facts().length.min);) {
    poll_interrupt();
    bool found = run(subject, true, from, &captures);
    std::size_t begin = found ? captures[0].data() - text.data() : text.size();
    if (!subject.ascii) check_skipped(text.substr(from, begin - from), facts());
    if (!found) return;
    visit(captures);
    from = begin + captures[0].size();
    if (!captures[0].empty()) continue;
    if (from == text.size()) return;
    check_step_after_empty_match(next_char(text, from), facts());
  }
}

bool Pattern::run_program(const Subject& subject, bool search, std::size_t from,
                          Captures* captures) const {
  if (!subject.ascii) check_text(subject.text, facts(), details_->uses_unicode_data);
  if (captures != nullptr) captures->assign(group_count() + 1, {});
  Program& quick = program(subject, search);
  Program::Result result = quick.try_quickly(subject.text, from, captures);
  if (metered_bytes > meter_ceiling) [[unlikely]] {
    quick = Program();
  }
  if (result == Program::Result::kGaveUp) [[unlikely]] {
    result = Program(emit_for(subject, search, true)).try_hard(subject.text, from, captures);
    if (result == Program::Result::kGaveUp) {
      throw Error(ErrorKind::kLimit, "matching takes too many steps",
                  "Avoid repeats that can take the same text in many ways.");
    }
  }
  return result == Program::Result::kMatch;
}

bool Pattern::is_large_for(const Subject& subject) const {
  return facts().size + (subject.ascii ? 0 : facts().unicode_size) > kLargePattern;
}

Program& Pattern::program(const Subject& subject, bool search) const {
  if (is_large_for(subject)) {
    Emitted emitted = emit_for(subject, search, false);
    std::unique_ptr<LastProgram>& last = details_->last;
    if (last == nullptr || !last->program || emitted != last->emitted)
      last = std::make_unique<LastProgram>(std::move(emitted));
    last->program.stay_interpreted();
    return last->program;
  }
  Program& program = details_->programs[search][subject.ascii];
  if (!program) program = Program(emit_for(subject, search, false));
  return program;
}

Emitted Pattern::emit_for(const Subject& subject, bool search, bool metered) const {
  PrunedTree* pruned = details_->pruned.get();
  bool reused = !metered && !is_large_for(subject);
  EmitOptions options;
  options.alphabet = reused && !subject.ascii ? CharSet::all() : alphabet_of(subject.text);
  options.search = search;
  options.metered = metered;
  options.has_backref = facts().has_backref;
  if (pruned == nullptr) return emit(tree().root, options);
  pruned->pruner.select(subject.text);
  options.branches = [pruned](const Node& node) { return pruned->pruner.branches(node); };
  return emit(pruned->tree.root, options);
}

}  // namespace route_router::regex
