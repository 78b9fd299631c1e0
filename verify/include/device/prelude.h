// The device compiler, as clang plays it for `--builtins`. No library is declared here: the user's
// own is compiled on top, and each built-in that it calls appends an instruction to a schedule.
#pragma once

#define CUBESMITH_PLAYS_COMPILER

#include "../cubesmith/driver.h"
#include "arrays.h"
#include "copy.h"
#include "cube.h"
#include "qualifiers.h"
#include "registers.h"
#include "scalar.h"
#include "sync.h"
#include "types.h"
#include "unmodelled.h"
