// What CANN calls to infer the outputs and to tile an operator.
#pragma once

#include "signature.h"

namespace cubesmith::op {

ge::graphStatus InferShape(const Signature& signature, gert::InferShapeContext& context);
ge::graphStatus InferDataType(const Signature& signature, gert::InferDataTypeContext& context);
ge::graphStatus Tile(const Signature& signature, gert::TilingContext& context);

}  // namespace cubesmith::op
