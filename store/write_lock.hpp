#pragma once

#include <string>

#include "core/error.hpp"

namespace kw::store {

class DatabaseInUse : public Error {
 public:
  explicit DatabaseInUse(const std::string& path)
      : Error("{} is being written by another kubewitness process; stop that one, or send events to it", path) {}
};

// The right to write one database. Two connections that write or checkpoint at once can corrupt SQLite before 3.51.3.
// Makes a missing file, readable by its owner only. Must outlive the connection: closing any descriptor of the file
// drops SQLite's own locks.
class WriteLock {
 public:
  explicit WriteLock(const std::string& path);
  WriteLock(const WriteLock&) = delete;
  WriteLock& operator=(const WriteLock&) = delete;
  ~WriteLock();

 private:
  int descriptor_;
};

}  // namespace kw::store
