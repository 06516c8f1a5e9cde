#pragma once

#include "talweg/diff.hpp"
#include "talweg/files.hpp"
#include "talweg/fit.hpp"
#include "talweg/functions.hpp"
#include "talweg/minimize.hpp"
#include "talweg/shapes.hpp"
#include "talweg/team.hpp"
