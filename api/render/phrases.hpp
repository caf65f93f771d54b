#pragma once

#include <string>
#include <string_view>

#include "core/value.hpp"

// Records' parts in words. The results hold callers' text: pass them through `printable`.
namespace kw::api {

// In characters.
size_t width_of(std::string_view text);
std::string shortened(std::string text, size_t width);

// "1 edit", "2 edits".
std::string counted(int64_t count, std::string_view noun);

// Whether a record is that of a create, or of an apply that made its object.
bool creates(const Value& record);

// "2027-01-02T14:38:30Z"
std::string time_to_the_second(const Value& time);

// "deployments/shop/web", "pods/shop/web-1/exec", or the path of a request on no object.
std::string object_phrase(const Value& record);

// "alice", "alice as sa:ci:runner (inferred)", or "(unknown)" for a null actor.
std::string actor_phrase(const Value& actor);

// "/spec/replicas: 2 -> 5"
std::string change_phrase(const Value& change, size_t value_width);

// The most telling of some changes, within `path` if any is, and how many more there are.
std::string main_change_phrase(const List& changes, std::string_view path = "");

// What follows the actor in a sentence: "did patch deployments/shop/web", "was refused (403): ...".
std::string deed_phrase(const Value& record);

// What an edit did, in one line that also says what the log does not show.
std::string changes_phrase(const Value& record, std::string_view path);

// "kustomize-controller reverted this 0.7 s later", or "".
std::string revert_phrase(const Value& record);

}  // namespace kw::api
