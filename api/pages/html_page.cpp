#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "api/pages/page.hpp"
#include "api/render/prose.hpp"
#include "core/asset.hpp"
#include "core/text.hpp"

namespace kw::assets {
std::vector<Asset> page_style();
}

namespace kw::api {
namespace {

constexpr std::array<std::string_view, 5> tone_classes = {"", "muted", "callout good", "callout warning",
                                                          "callout bad"};
constexpr std::array<std::string_view, 6> style_classes = {"", "strong", "muted", "code", "number", "badge"};

std::string escaped(std::string_view text) {
  return absl::StrReplaceAll(printable(text), {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string bars_svg(const std::vector<int64_t>& values, std::string_view kind) {
  const double highest = static_cast<double>(std::max<int64_t>(std::ranges::max(values), 1));
  std::string path;
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] > 0) path += fmt::format("M{}.1 100v-{:.0f}h.8V100z", i, std::max(6.0, values[i] * 100 / highest));
  }
  return fmt::format(R"(<svg class="{}" viewBox="0 0 {} 100" preserveAspectRatio="none" aria-hidden="true">)"
                     R"(<path d="{}"/></svg>)",
                     kind, values.size(), path);
}

std::string line_html(const Line& line) {
  if (!line.bars.empty()) return bars_svg(line.bars, "spark");
  if (line.share > 0) return fmt::format(R"(<div class="share" style="width:{:.1f}%"></div>)", line.share * 100);
  std::string html = escaped(line.text);
  if (line.style == Line::Style::badge) html = fmt::format(R"(<span data-is="{0}">{0}</span>)", html);
  if (!line.link.empty()) html = fmt::format(R"(<a href="#{}">{}</a>)", escaped(line.link), html);
  if (line.style == Line::Style::plain) return fmt::format("<div>{}</div>", html);
  return fmt::format(R"(<div class="{}">{}</div>)", style_classes.at(static_cast<size_t>(line.style)), html);
}

class HtmlPage final : public Page {
 public:
  void heading(int level, std::string_view text, std::string_view anchor) override {
    if (level == 1) title_ = escaped(text);
    const std::string id = anchor.empty() ? "" : fmt::format(R"( id="{}")", escaped(anchor));
    body_ += fmt::format("<h{0}{1}>{2}</h{0}>\n", level, id, escaped(text));
  }

  void paragraph(std::string_view text, Tone tone) override {
    body_ += fmt::format("<p class=\"{}\">{}</p>\n", tone_classes.at(static_cast<size_t>(tone)), escaped(text));
  }

  void table(const Table& table) override {
    if (table.rows.empty()) return;
    body_ += fmt::format("<table class=\"{}\"><thead><tr>", table.kind);
    for (size_t i = 0; i < table.headers.size(); ++i) {
      const std::vector<Line>& first = table.rows.front()[i].lines;
      const bool is_number = !first.empty() && first.front().style == Line::Style::number;
      body_ += fmt::format("<th{}>{}</th>", is_number ? R"( class="number")" : "", escaped(table.headers[i]));
    }
    body_ += "</tr></thead><tbody>\n";
    for (const std::vector<Cell>& row : table.rows) {
      body_ += "<tr>";
      for (const Cell& cell : row) {
        body_ += "<td>";
        for (const Line& line : cell.lines) body_ += line_html(line);
        body_ += "</td>";
      }
      body_ += "</tr>\n";
    }
    body_ += "</tbody></table>\n";
  }

  void code(std::string_view text) override {
    body_ += "<pre>";
    for (const auto line : absl::StrSplit(absl::string_view(text.data(), text.size()), '\n', absl::SkipEmpty())) {
      body_ += escaped({line.data(), line.size()}) + '\n';
    }
    body_ += "</pre>\n";
  }

  void bars(const std::vector<int64_t>& values, const Axis& axis) override {
    if (values.empty()) return;
    const std::string caption =
        fmt::format("{}; the highest is {}", axis.caption, with_commas(std::ranges::max(values)));
    figure(bars_svg(values, "bars"), {axis.from, axis.until, caption});
  }

  // A sliver of events in a long silence must still be seen, so each run of events has a least width.
  void bands(const std::vector<Band>& bands, const Axis& axis) override {
    std::string html;
    for (const Band& band : bands) {
      html += fmt::format(R"(<div class="muted">{}</div><div class="band">)", escaped(band.label));
      double from = 0;
      const auto add_run = [&](double until) {
        if (until > from)
          html += fmt::format(R"(<i style="left:{:.2f}%;width:{:.2f}%"></i>)", from * 100, (until - from) * 100);
      };
      for (const auto& [start, end] : band.gaps) {
        add_run(start);
        from = end;
      }
      add_run(1);
      html += "</div>";
    }
    figure(html, axis);
  }

  std::string finish() override {
    return fmt::format(R"(<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{}</title>
<style>
{}</style></head>
<body><main>
{}</main></body></html>
)",
                       title_, assets::page_style().front().content, body_);
  }

 private:
  void figure(std::string_view html, const Axis& axis) {
    body_ += fmt::format("<figure>{}<figcaption><span>{}</span><span>{}</span><span>{}</span></figcaption></figure>\n",
                         html, escaped(axis.from), escaped(axis.caption), escaped(axis.until));
  }

  std::string title_, body_;
};

}  // namespace

std::unique_ptr<Page> html_page() { return std::make_unique<HtmlPage>(); }

}  // namespace kw::api
