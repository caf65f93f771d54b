#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "core/time.hpp"

namespace kw::cli {

// One map of the configuration file, or null. Every call throws Error naming the key.
class Section {
 public:
  // `name` is its path in the file, such as "kafka.sasl".
  Section(Value map, std::string name, const std::vector<std::string_view>& known_keys);

  bool has(std::string_view key) const { return !map_[key].is_null(); }
  const Value& operator[](std::string_view key) const { return map_[key]; }
  Section section(std::string_view key, const std::vector<std::string_view>& known_keys) const;

  std::string text(std::string_view key) const;                // any scalar; "" if absent
  std::vector<std::string> texts(std::string_view key) const;  // a list, or one scalar
  std::map<std::string, std::string> text_map(std::string_view key) const;
  Duration duration(std::string_view key, Duration fallback) const;
  // The content of the file that the key names; "" if absent.
  std::string secret(std::string_view key) const;

  [[noreturn]] void fail(std::string_view key, std::string_view problem) const;

 private:
  std::string scalar(const Value& value, std::string_view key) const;

  Value map_;
  std::string name_;
};

// Gives each of `options` that the command line left out its value from the section `name`, where --tls-cert-file is
// `tlsCertFile` and, in `kafka`, --kafka-topic is `topic`. Returns the section, which may also have `other_keys`.
Section fill_from_config(Arguments& arguments, const std::string& name, const std::vector<Option>& options,
                         std::vector<std::string_view> other_keys = {});

}  // namespace kw::cli
