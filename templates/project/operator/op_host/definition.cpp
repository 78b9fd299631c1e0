// The operator's signature. Place i of each list of types is one combination that it takes.
#include "callbacks.h"

namespace ops {

class CubesmithBatchMatmul : public OpDef {
public:
    explicit CubesmithBatchMatmul(const char* name) : OpDef(name)
    {
        const std::vector<ge::DataType> inputs = {{ "{" }}{{ input_types|join(", ") }}};
        const std::vector<ge::DataType> outputs = {{ "{" }}{{ output_types|join(", ") }}};
        const std::vector<ge::Format> formats(inputs.size(), ge::FORMAT_ND);

        Input("a").ParamType(REQUIRED).DataType(inputs).Format(formats).AutoContiguous();
        Input("b").ParamType(REQUIRED).DataType(inputs).Format(formats).AutoContiguous();
        Input("bias").ParamType(OPTIONAL).DataType(outputs).Format(formats).AutoContiguous();
        Output("c").ParamType(REQUIRED).DataType(outputs).Format(formats);
        Attr("trans_a").AttrType(OPTIONAL).Bool(false);
        Attr("trans_b").AttrType(OPTIONAL).Bool(false);
        Attr("fp32_output").AttrType(OPTIONAL).Bool(false);
        Attr("hf32").AttrType(OPTIONAL).Bool(false);

        SetInferShape(cubesmith::op::InferShape).SetInferDataType(cubesmith::op::InferDataType);
        AICore().SetTiling(cubesmith::op::Tile).AddConfig("ascend950");
    }
};

OP_ADD(CubesmithBatchMatmul);

}  // namespace ops
