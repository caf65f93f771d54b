#pragma once

#include <span>
#include <string>

#include "core/dom.hpp"
#include "ingest/envelopes/json_writer.hpp"

// Each writes, as JSON that is then read like any record, what an envelope holds in a shape of its own.
namespace kw::ingest {

// A Cloud Audit Logs entry of GKE's apiserver.
void translate_gke(element entry, JsonWriter& out);

// A row of the AKSAudit or AKSAuditAdmin table, or Defender's RawEventData.
void translate_aks_row(element row, JsonWriter& out);

// An event as Elastic's integrations index it.
void translate_elastic(element event, JsonWriter& out);

// An OTLP AnyValue.
void translate_otlp_value(element value, JsonWriter& out);

}  // namespace kw::ingest
