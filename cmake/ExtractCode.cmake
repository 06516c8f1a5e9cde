# Joins the C++ blocks of a Markdown page into one source file.
# Usage: cmake -DPAGE=FILE.md -DSOURCE=FILE.cpp -P ExtractCode.cmake
file(READ ${PAGE} text)
set(code "")
string(FIND "${text}" "```cpp" begin)
while(begin GREATER -1)
  math(EXPR begin "${begin} + 6")
  string(SUBSTRING "${text}" ${begin} -1 text)
  string(FIND "${text}" "```" end)
  string(SUBSTRING "${text}" 0 ${end} block)
  string(APPEND code "${block}")
  string(FIND "${text}" "```cpp" begin)
endwhile()
file(WRITE ${SOURCE} "${code}")
