#pragma once

namespace talweg::cli {

/// Whether Ctrl-C has been pressed since the first call. Until then there is no best point to
/// print, and Ctrl-C ends the program as usual; so does a second one.
bool is_interrupted();

}  // namespace talweg::cli
