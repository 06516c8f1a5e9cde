#include "table/record_reader.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "support/text.hpp"
#include "talweg/base.hpp"

namespace talweg {

RecordReader::RecordReader(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)),
      file_(path == "-" ? stdin : std::fopen(path.c_str(), "rb")) {
  if (file_ == nullptr) {
    throw InputError(fmt::format("cannot open {}: {}", name_, std::strerror(errno)));
  }
  csv_init(&parser_, 0);
}

RecordReader::~RecordReader() {
  csv_free(&parser_);
  std::free(buffer_);
  if (file_ != stdin) std::fclose(file_);
}

bool RecordReader::next() {
  const auto on_field = [](void* text, std::size_t size, void* self) {
    static_cast<RecordReader*>(self)->fields_.emplace_back(static_cast<const char*>(text), size);
  };
  const auto on_record = [](int /*terminator*/, void* self) {
    static_cast<RecordReader*>(self)->record_ended_ = true;
  };
  fields_.clear();
  record_ended_ = false;
  while (!record_ended_) {
    const auto length = ::getline(&buffer_, &capacity_, file_);
    if (length < 0) {
      if (std::ferror(file_) != 0) {
        throw InputError(fmt::format("cannot read {}: {}", name_, std::strerror(errno)));
      }
      csv_fini(&parser_, on_field, on_record, this);
      break;
    }
    ++line_;
    csv_parse(&parser_, buffer_, static_cast<std::size_t>(length), on_field, on_record, this);
  }
  return record_ended_;
}

}  // namespace talweg
