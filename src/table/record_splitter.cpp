#include "table/record_splitter.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "table/cells.hpp"

namespace talweg {

RecordSplitter::RecordSplitter(char separator) : separator_(separator) {
  // An empty field is null unless it was quoted, which tells "" from the gaps in a run of spaces.
  csv_init(&parser_, CSV_EMPTY_IS_NULL);
  csv_set_delim(&parser_, static_cast<unsigned char>(separator));
  // libcsv grows its buffer by a fixed step, which must not be small beside the longest field.
  csv_set_blk_size(&parser_, std::size_t{1} << 16);
}

RecordSplitter::~RecordSplitter() { csv_free(&parser_); }

void RecordSplitter::on_field(void* text, std::size_t size, void* self) {
  auto& splitter = *static_cast<RecordSplitter*>(self);
  if ((text == nullptr && splitter.separator_ == kSpaces) || splitter.ends_.size() > kMostColumns)
    return;
  const std::size_t begin = splitter.ends_.empty() ? 0 : splitter.ends_.back();
  if (size > 0) std::memcpy(&splitter.text_[begin], text, size);
  splitter.ends_.push_back(begin + size);
}

void RecordSplitter::on_record(int /*terminator*/, void* self) {
  static_cast<RecordSplitter*>(self)->completed_ = true;
}

void RecordSplitter::split_plain(std::string_view line) {
  fields_.clear();
  while (fields_.size() <= kMostColumns) {
    const std::size_t end = line.find(separator_);
    fields_.push_back(trimmed_cell(line.substr(0, end)));
    if (end == std::string_view::npos) break;
    line.remove_prefix(end + 1);
  }
}

bool RecordSplitter::feed(std::string_view line) {
  // Most lines have no quotes, and libcsv would take as long over them as all the other work.
  if (!inside_record() && separator_ != kSpaces && line.find('"') == std::string_view::npos &&
      line.find('\r') == std::string_view::npos) {
    split_plain(line);
    return true;
  }
  if (!inside_record()) ends_.clear();
  if (separator_ == kSpaces) {
    line_ = line;
    std::replace(line_.begin(), line_.end(), '\t', ' ');
    if (!inside_record() && line_.find('"') == std::string::npos)
      line_.resize(std::min(line_.find(" # "), line_.size()));
    line = line_;
  }
  pending_bytes_ += line.size() + 1;
  if (text_.size() < pending_bytes_) text_.resize(2 * pending_bytes_);
  if (csv_parse(&parser_, line.data(), line.size(), on_field, on_record, this) != line.size())
    throw std::bad_alloc();
  // A stray carriage return inside the line is no end of a record: its halves make a ragged row.
  completed_ = false;
  csv_parse(&parser_, "\n", 1, on_field, on_record, this);
  if (!completed_ && line.find_first_not_of(" \t") != std::string_view::npos) return false;
  if (!completed_ && pending_bytes_ > line.size() + 1) return false;

  pending_bytes_ = 0;
  fields_.resize(ends_.size());
  for (std::size_t i = 0, begin = 0; i < ends_.size(); begin = ends_[i++]) {
    fields_[i] = trimmed_cell({text_.data() + begin, ends_[i] - begin});
  }
  return true;
}

void RecordSplitter::reset() {
  csv_fini(&parser_, nullptr, nullptr, nullptr);
  pending_bytes_ = 0;
}

}  // namespace talweg
