#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

// Numbers, times and lists as a report's sentences have them.
namespace kw::api {

// "1,024,776"
std::string with_commas(int64_t number);

// "1 event", "1,568 events"
std::string number_of(int64_t count, std::string_view noun);

// "2027-01-02 14:38:30"
std::string plain_time(Time time);

// "2027-01-02 14:38:30 to 14:39:41 UTC", with the second date if it differs.
std::string plain_range(Time from, Time until);

// "a", "a and b", "a, b, c and 4 more". The namespace "" is "cluster scope".
std::string enumerated(const std::vector<std::string>& names, size_t most = 4);

}  // namespace kw::api
