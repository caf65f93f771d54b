#pragma once

#include "analyzers/history/history.hpp"
#include "analyzers/identity/identities.hpp"
#include "analyzers/rules/subject.hpp"

namespace kw::analyzers {

// Whether judging the row could find anything. `target` is the row's.
bool needs_judging(const rules::Rules& rules, const Row& row, const rules::Target& target);

// Runs the rules on a stored row, and on the changes of any writes that the log missed before it.
Judgement judge(const rules::Rules& rules, History& history, const Identities& identities, const Row& row);

}  // namespace kw::analyzers
