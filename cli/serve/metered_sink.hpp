#pragma once

#include <memory>
#include <string>

#include "cli/serve/metrics.hpp"
#include "core/delivery.hpp"

namespace kw::cli {

// Passes one kind of source's deliveries on to a sink, and counts what becomes of them.
class MeteredSink : public Sink {
 public:
  MeteredSink(Sink& sink, const std::string& source, Metrics& metrics);

  void prepare(Delivery& delivery) override { sink_.prepare(delivery); }
  void enqueue(Delivery delivery) override;
  std::optional<std::string> position(const std::string& source) override { return sink_.position(source); }

  // Whether the last delivery failed. That lapses after some seconds, since an unready server is sent nothing that
  // could show it has recovered.
  bool is_failing() const;

 private:
  struct Meters;

  Sink& sink_;
  std::shared_ptr<Meters> meters_;  // shared with the deliveries under way
};

}  // namespace kw::cli
