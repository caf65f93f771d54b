#pragma once

#include <string>
#include <vector>

#include "analyzers/admission/request.hpp"
#include "analyzers/rules/document.hpp"

namespace kw::admission {

// The objects that a policy's `params` may be.
struct ParamSource {
  Value kind;  // {"apiVersion", "kind"}, or null for a policy without params
  List given;  // those of that kind among the files; if there are none, the log is searched
};

struct Binding {
  // Stands in for a policy without bindings: it denies, matches everything and takes every given param.
  Binding() = default;
  // Throws Error.
  explicit Binding(const rules::Node& manifest);

  // The value of `params` for each evaluation. An error is a fault in the binding, which refuses the request.
  std::vector<cel::Result> params_for(const ParamSource& source, Request& request) const;

  std::string name;
  Value match;
  Value param_ref = Value::map({});
  bool denies = true;  // otherwise it warns or audits
};

}  // namespace kw::admission
