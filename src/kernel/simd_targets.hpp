// Must come before Highway's headers. Each target is compiled separately, and processors that have
// SSSE3 but not SSE4 are too rare to be worth that; they run the scalar code.
#pragma once

#ifndef HWY_DISABLED_TARGETS
#define HWY_DISABLED_TARGETS HWY_SSSE3
#endif
