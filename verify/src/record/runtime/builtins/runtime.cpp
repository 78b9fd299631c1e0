// The recorder for `--builtins`: the stand-in's instructions, and decoders that lead to them.
// The user's library has its own AscendC, whose inline functions the linker must not take for ours.
#define AscendC CubesmithStandIn
#define GetTPipePtr CubesmithTPipePtr
#define CUBESMITH_BUILTINS

#include "../runtime.cpp"
#include "copy.cpp"
#include "cube.cpp"
#include "fixpipe.cpp"
#include "registers.cpp"
#include "sync.cpp"
