// Edits a pipeline's text in place, so that its comments, layout and variables stay. An edit names
// a place and a value; here it becomes a change of the file's bytes.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "audit/findings/finding.h"
#include "audit/findings/written_pipeline.h"
#include "base/value.h"
#include "base/yaml/editor.h"

namespace route_router::fix {

using Splices = std::vector<yaml::Splice>;

class FileEdits {
 public:
  // Both must outlive this. `variables` are those that the file is read with.
  FileEdits(std::string_view text, const Value& variables)
      : written(text), editor(text), variables_(variables) {}

  // Nothing if one of them cannot be made in place, or would lose a `${VAR}`.
  std::optional<Splices> splices_for(std::span<const Edit> edits) const;

  // An audit sees values with their variables filled in. This is `value` with the variables of
  // `typed` put back; nothing if the value of one is not in it.
  std::optional<std::string> with_variables(std::string_view value, const yaml::Node& typed) const;

  const WrittenPipeline written;
  const yaml::Editor editor;

 private:
  std::optional<yaml::Splice> splice_for(const Edit& edit) const;
  std::optional<yaml::Splice> copy_item(const Edit& edit) const;
  bool append_items(const std::string& block, std::span<const yaml::Members> items,
                    Splices& splices) const;

  const Value& variables_;
};

// Puts rewritten rules (audit/rewrite/rewrite.h) into the text. A rule that changes gets its new
// values in place, and the rules that are added for it stand after it.
//
// `rewrite` takes the pipeline as a value and gives the new one. The result has been read back and
// found equal to that. Throws Error if the file cannot be edited so.
std::string with_rewritten_rules(std::string_view text, const Value& variables,
                                 const std::function<Value(const Value&)>& rewrite);

}  // namespace route_router::fix
