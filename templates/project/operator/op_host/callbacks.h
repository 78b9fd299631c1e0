// What CANN calls to infer the output and to tile the operator.
#pragma once

#include "register/op_def_registry.h"

namespace cubesmith::op {

// In the order in which definition.cpp declares them.
enum Input : size_t { INPUT_A, INPUT_B, INPUT_BIAS };
enum Attribute : size_t { TRANS_A, TRANS_B, FP32_OUTPUT, HF32 };

ge::graphStatus InferShape(gert::InferShapeContext* context);
ge::graphStatus InferDataType(gert::InferDataTypeContext* context);
ge::graphStatus Tile(gert::TilingContext* context);

}  // namespace cubesmith::op
