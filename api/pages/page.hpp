#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// A document that is written once and comes out as HTML, Markdown or text. Every string given to it stays text.
namespace kw::api {

// One line of a table's cell.
struct Line {
  enum class Style : uint8_t { plain, strong, muted, code, number, badge };

  std::string text;
  Style style = Style::plain;
  std::string link;  // a heading's anchor
  // Only HTML draws these.
  std::vector<int64_t> bars;
  double share = 0;
};

struct Cell {
  Cell(std::string text) : lines{{std::move(text)}} {}
  Cell(Line line) : lines{std::move(line)} {}
  Cell(std::vector<Line> all) : lines(std::move(all)) {}

  std::vector<Line> lines;
};

struct Table {
  std::string_view kind;  // its class in page.css
  std::vector<std::string> headers;
  std::vector<std::vector<Cell>> rows;
};

// The ends of a chart's time axis.
struct Axis {
  std::string from, until, caption;
};

// A band across an axis, with gaps in it.
struct Band {
  std::string label;
  std::vector<std::pair<double, double>> gaps;  // from 0 to 1
};

enum class Tone : uint8_t { plain, muted, good, warning, bad };

class Page {
 public:
  virtual ~Page() = default;

  // The first one, of level 1, is the title.
  virtual void heading(int level, std::string_view text, std::string_view anchor) = 0;
  virtual void paragraph(std::string_view text, Tone tone) = 0;
  virtual void table(const Table& table) = 0;
  virtual void code(std::string_view text) = 0;
  // Charts repeat what the text says, so a format may leave them out.
  virtual void bars(const std::vector<int64_t>& /*values*/, const Axis& /*axis*/) {}
  virtual void bands(const std::vector<Band>& /*bands*/, const Axis& /*axis*/) {}

  virtual std::string finish() = 0;
};

std::unique_ptr<Page> html_page();
std::unique_ptr<Page> markdown_page();
std::unique_ptr<Page> text_page();

}  // namespace kw::api
