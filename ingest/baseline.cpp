#include "ingest/baseline.hpp"

#include <map>

#include "core/hash.hpp"
#include "core/json.hpp"
#include "core/kinds.hpp"
#include "ingest/decoder.hpp"
#include "ingest/envelopes/salvage.hpp"
#include "ingest/ordered_writer.hpp"
#include "ingest/split/splitter.hpp"
#include "ingest/stream/file_source.hpp"

namespace kw::ingest {
namespace {

// The objects of all files. They are read before any is stored, since a definition may come after its objects.
class Objects {
 public:
  void read(const std::string& path) {
    FileSource raw(path);
    const auto plain = plain_text(raw);
    Splitter splitter(true);
    for (bool is_last = false; !is_last;) {
      Chunk chunk;
      is_last = plain->ended();
      is_last ? splitter.finish(chunk) : splitter.commit(plain->read(splitter.space()), chunk);
      bytes += chunk.bytes;
      for (const Record& record : chunk.records) add(record);
    }
  }

  // The group is "" for the core.
  std::string resource_of(std::string_view group, std::string_view kind) const {
    const auto defined = plurals_.find(fmt::format("{}/{}", group, kind));
    return defined != plurals_.end() ? defined->second : resource_names(kind).front();
  }

  std::vector<std::string> texts;
  uint64_t bytes = 0;

 private:
  void add(const Record& record) {
    Value object = try_parse_json(record.text).value_or(Value());
    // The apiserver's own lists state their items' type only once.
    if (const auto list = record.header != nullptr ? try_parse_json(record.header->json) : std::nullopt) {
      const std::string_view kind = (*list)["kind"].as_string();
      if (object.find("kind") == nullptr && kind.ends_with("List")) {
        object = object.with("kind", kind.substr(0, kind.size() - 4)).with("apiVersion", (*list)["apiVersion"]);
      }
    }
    if (object["kind"].as_string().empty() || object["apiVersion"].as_string().empty() ||
        object["metadata"]["name"].as_string().empty()) {
      throw InputError(
          "line {}: {}", record.line,
          unreadable_cause(object.as_string())
              .value_or("not a Kubernetes object; a baseline is the output of `kubectl get -o json|yaml`"));
    }
    if (object["kind"].as_string() == "CustomResourceDefinition") {
      const Value& spec = object["spec"];
      plurals_[fmt::format("{}/{}", spec["group"].as_string(), spec["names"]["kind"].as_string())] =
          spec["names"]["plural"].as_string();
    }
    texts.push_back(to_json(object));
  }

  std::map<std::string, std::string> plurals_;
};

Value baseline_event(const Value& object, const Objects& objects, Time time) {
  const std::string_view api_version = object["apiVersion"].as_string();
  const size_t slash = api_version.find('/');
  const std::string_view group = slash == std::string_view::npos ? "" : api_version.substr(0, slash);
  const std::string resource = objects.resource_of(group, object["kind"].as_string());
  const std::string_view ns = object["metadata"]["namespace"].as_string(),
                         name = object["metadata"]["name"].as_string();

  Value reference = Value::map({{"apiVersion", api_version.substr(slash + 1)}, {"resource", resource}, {"name", name}});
  if (!group.empty()) reference = reference.with("apiGroup", group);
  if (!ns.empty()) reference = reference.with("namespace", ns);
  const std::string uri = fmt::format("/{}/{}{}{}/{}/{}", group.empty() ? "api" : "apis", api_version,
                                      ns.empty() ? "" : "/namespaces/", ns, resource, name);
  const std::string when = format_time(time);
  return Value::map({{"kind", "Event"},
                     {"apiVersion", "audit.k8s.io/v1"},
                     {"level", "RequestResponse"},
                     {"auditID", "baseline-" + to_hex(digest({uri, when})).substr(0, 24)},
                     {"stage", "ResponseComplete"},
                     {"requestURI", uri},
                     {"verb", name_of(Verb::baseline)},
                     {"user", Value::map({{"username", "kubewitness:baseline"}})},
                     {"objectRef", reference},
                     {"responseStatus", Value::map({{"metadata", Value::map({})}, {"code", 200}})},
                     {"responseObject", object},
                     {"requestReceivedTimestamp", when},
                     {"stageTimestamp", when}});
}

}  // namespace

Summary read_baseline(const std::vector<std::string>& paths, Time time, const Options& options, Sink& sink) {
  Summary summary;
  Objects objects;
  for (const std::string& path : paths) {
    const size_t known = objects.texts.size();
    for (const InputFile& file : list_files(path)) {
      ++summary.files;
      try {
        objects.read(file.path);
      } catch (const InputError& error) {
        throw Error("{}: {}", display_name(file.path), error.what());
      }
    }
    if (objects.texts.size() == known) summary.failures.push_back(display_name(path) + " holds no Kubernetes objects");
  }

  OrderedWriter writer(sink);
  const auto write = [&](Delivery delivery) {
    summary.quarantined += delivery.quarantined.size();
    writer.write(0, std::move(delivery));
  };
  Decoder decoder(options.redaction_key);
  decoder.start({.source = "baseline", .cluster = options.cluster, .overflow = write});
  for (const std::string& text : objects.texts) {
    decoder.feed(to_json(baseline_event(parse_json(text), objects, time)) + '\n');
  }
  decoder.finish();
  write(decoder.take());

  const Receipt receipt = writer.finish();
  summary.stored = receipt.stored;
  summary.duplicates = receipt.duplicates;
  summary.bytes = objects.bytes;
  return summary;
}

}  // namespace kw::ingest
