// The operators' signatures. Place i of each list of types and formats is one combination that is taken.
#include "callbacks.h"

namespace ops {

using cubesmith::host::Role;
using cubesmith::op::Attribute;
using cubesmith::op::Signature;
{% for op in operators %}
// {{ op.kind.summary }}
class {{ op.kind.name }} : public OpDef {
public:
    explicit {{ op.kind.name }}(const char* name) : OpDef(name)
    {
{%- for tensor in op.tensors %}
        {{ tensor.direction }}("{{ tensor.role }}").ParamType({{ tensor.presence }})
            .DataType({{ "{" }}{{ tensor.types|join(", ") }}})
            .Format({{ "{" }}{{ tensor.formats|join(", ") }}}){% if tensor.is_copied %}.AutoContiguous(){% endif %};
{%- endfor %}
{%- for attribute in op.kind.attributes %}
        Attr("{{ attribute.0 }}").AttrType(OPTIONAL).{{ attribute.1 }};
{%- endfor %}

        SetInferShape([](gert::InferShapeContext* context) { return InferShape(Own(), *context); });
        SetInferDataType([](gert::InferDataTypeContext* context) { return InferDataType(Own(), *context); });
        AICore().SetTiling([](gert::TilingContext* context) { return Tile(Own(), *context); }).AddConfig("ascend950");
    }

private:
    static const Signature& Own()
    {
        static const Signature signature = {"{{ op.kind.name }}",
            {{ "{" }}{{ self::enumerators("Role", op.kind.inputs.iter()) }}},
            {{ "{" }}{{ self::enumerators("Role", op.kind.outputs.iter()) }}},
            {{ "{" }}{{ self::enumerators("Attribute", op.kind.attribute_names()) }}}};
        return signature;
    }
};

OP_ADD({{ op.kind.name }});
{% endfor %}
}  // namespace ops
