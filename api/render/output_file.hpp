#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace kw::api {

using Write = std::function<void(std::string_view)>;

// A file too large to hold in memory. A new one is readable by its owner only. Each call throws Error naming the path.
class OutputFile {
 public:
  explicit OutputFile(std::string path);

  void write(std::string_view bytes);
  void close();

 private:
  void require(bool succeeded) const;

  std::string path_;
  std::unique_ptr<FILE, int (*)(FILE*)> file_;
};

void write_file(const std::string& path, const std::function<void(const Write&)>& produce);

}  // namespace kw::api
