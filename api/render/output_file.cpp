#include "api/render/output_file.hpp"

#include <fcntl.h>

#include <system_error>

#include "core/error.hpp"

namespace kw::api {

OutputFile::OutputFile(std::string path) : path_(std::move(path)), file_(nullptr, std::fclose) {
  const int descriptor = open(path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor >= 0) file_.reset(fdopen(descriptor, "w"));
  require(file_ != nullptr);
}

void OutputFile::write(std::string_view bytes) {
  require(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

void OutputFile::close() { require(std::fclose(file_.release()) == 0); }

void OutputFile::require(bool succeeded) const {
  if (!succeeded) throw Error("cannot write {}: {}", path_, std::generic_category().message(errno));
}

void write_file(const std::string& path, const std::function<void(const Write&)>& produce) {
  OutputFile file(path);
  produce([&](std::string_view bytes) { file.write(bytes); });
  file.close();
}

}  // namespace kw::api
