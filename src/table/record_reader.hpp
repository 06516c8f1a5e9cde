// A CSV file as a stream of records.
#pragma once

#include <csv.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace talweg {

class RecordReader {
 public:
  /// The path "-" is standard input. Throws InputError.
  explicit RecordReader(const std::string& path);
  ~RecordReader();
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  /// Moves to the next record that is not an empty line. False at the end.
  bool next();

  [[nodiscard]] const std::vector<std::string>& fields() const { return fields_; }
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
  std::FILE* file_;
  csv_parser parser_{};
  char* buffer_ = nullptr;
  std::size_t capacity_ = 0;
  std::vector<std::string> fields_;
  bool record_ended_ = false;
  std::size_t line_ = 0;
};

}  // namespace talweg
