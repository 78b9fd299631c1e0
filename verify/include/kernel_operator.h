// AscendC for the 3510, as a host compiler sees it: each call appends an instruction to a schedule.
//
// Names, field order, types and overloads are the vendor's, and nothing more is accepted, so what
// compiles here compiles there. No standard C++ header is included, because every kernel pays for it.
#pragma once

#include "cubesmith/copy.h"
#include "cubesmith/cube.h"
#include "cubesmith/debug.h"
#include "cubesmith/fixpipe.h"
#include "cubesmith/load3d.h"
#include "cubesmith/queue.h"
#include "cubesmith/sync.h"
#include "cubesmith/system.h"
#include "cubesmith/tiling.h"
#include "cubesmith/vector.h"
