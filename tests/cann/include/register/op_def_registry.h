// Our own declarations of the operator framework's calls, with CANN's names and types. Whatever is
// named `fake...` is not CANN's: the test sets and reads it.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

namespace fe {
struct PlatFormInfos {
    uint32_t fakeCubeCores = 32;
};
}  // namespace fe

namespace ge {
using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
enum DataType { DT_FLOAT = 0, DT_FLOAT16 = 1, DT_BF16 = 27 };
enum Format { FORMAT_ND = 2 };
}  // namespace ge

namespace gert {

struct Shape {
    size_t GetDimNum() const { return fakeSizes.size(); }
    int64_t GetDim(size_t idx) const { return fakeSizes.at(idx); }
    void SetDimNum(size_t dimNum) { fakeSizes.resize(dimNum); }
    void SetDim(size_t idx, int64_t value) { fakeSizes.at(idx) = value; }
    std::vector<int64_t> fakeSizes;
};

struct StorageShape {
    const Shape& GetOriginShape() const { return fakeShape; }
    Shape fakeShape;
};

struct CompileTimeTensorDesc {
    ge::DataType GetDataType() const { return fakeType; }
    ge::DataType fakeType;
};

struct RuntimeAttrs {
    template <class T>
    const T* GetAttrPointer(size_t index) const { return &fakeValues.at(index); }
    std::deque<bool> fakeValues;
};

// One use of an operator.
struct FakeNode {
    std::vector<StorageShape> inputs;
    StorageShape output;
    CompileTimeTensorDesc inputType;
    CompileTimeTensorDesc outputType;
    RuntimeAttrs attributes;
    fe::PlatFormInfos platform;
    std::vector<uint64_t> tilingData;
    size_t workspace;
    uint64_t tilingKey;
    uint32_t blocks;
    uint32_t scheduleMode;
};

struct ExtendedKernelContext {
    const RuntimeAttrs* GetAttrs() const { return &fakeNode.attributes; }
    const CompileTimeTensorDesc* GetInputDesc(size_t) const { return &fakeNode.inputType; }
    const CompileTimeTensorDesc* GetOutputDesc(size_t) const { return &fakeNode.outputType; }
    FakeNode& fakeNode;
};

struct InferShapeContext : ExtendedKernelContext {
    const Shape* GetInputShape(size_t index) const { return &fakeNode.inputs.at(index).fakeShape; }
    const Shape* GetOptionalInputShape(size_t irIndex) const
    {
        return irIndex < fakeNode.inputs.size() ? GetInputShape(irIndex) : nullptr;
    }
    Shape* GetOutputShape(size_t) { return &fakeNode.output.fakeShape; }
};

struct InferDataTypeContext : ExtendedKernelContext {
    ge::DataType GetInputDataType(size_t) const { return fakeNode.inputType.fakeType; }
    ge::graphStatus SetOutputDataType(size_t, ge::DataType datatype)
    {
        fakeNode.outputType.fakeType = datatype;
        return ge::GRAPH_SUCCESS;
    }
};

struct TilingContext : ExtendedKernelContext {
    const StorageShape* GetInputShape(size_t index) const { return &fakeNode.inputs.at(index); }
    const StorageShape* GetOptionalInputShape(size_t irIndex) const
    {
        return irIndex < fakeNode.inputs.size() ? GetInputShape(irIndex) : nullptr;
    }
    const StorageShape* GetOutputShape(size_t) const { return &fakeNode.output; }
    fe::PlatFormInfos* GetPlatformInfo() const { return &fakeNode.platform; }
    size_t* GetWorkspaceSizes(size_t) { return &fakeNode.workspace; }
    template <class T>
    T* GetTilingData()
    {
        fakeNode.tilingData.assign(sizeof(T) / sizeof(uint64_t), UINT64_MAX);
        return reinterpret_cast<T*>(fakeNode.tilingData.data());
    }
    ge::graphStatus SetTilingKey(uint64_t key) { return fakeNode.tilingKey = key, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return fakeNode.blocks = blocks, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetScheduleMode(uint32_t mode) { return fakeNode.scheduleMode = mode, ge::GRAPH_SUCCESS; }
};

}  // namespace gert

namespace ops {

enum Option { OPTIONAL = 1, REQUIRED = 2 };

struct OpParamDef {
    OpParamDef& ParamType(Option) { return *this; }
    OpParamDef& DataType(std::vector<ge::DataType> types) { return fakeTypes = types, *this; }
    OpParamDef& Format(std::vector<ge::Format>) { return *this; }
    OpParamDef& AutoContiguous() { return *this; }
    std::vector<ge::DataType> fakeTypes;
};

struct OpAttrDef {
    OpAttrDef& AttrType(Option) { return *this; }
    OpAttrDef& Bool(bool) { return *this; }
    std::string fakeName;
};

struct OpAICoreDef {
    OpAICoreDef& SetTiling(uint32_t (*func)(gert::TilingContext*)) { return fakeTile = func, *this; }
    OpAICoreDef& AddConfig(const char*) { return *this; }
    uint32_t (*fakeTile)(gert::TilingContext*) = nullptr;
};

struct OpDef {
    explicit OpDef(const char*) {}
    OpParamDef& Input(const char*) { return fakeInputs.emplace_back(); }
    OpParamDef& Output(const char*) { return fakeOutput; }
    OpAttrDef& Attr(const char* name) { return fakeAttributes.emplace_back(OpAttrDef{name}); }
    OpDef& SetInferShape(uint32_t (*func)(gert::InferShapeContext*)) { return fakeInferShape = func, *this; }
    OpDef& SetInferDataType(uint32_t (*func)(gert::InferDataTypeContext*)) { return fakeInferType = func, *this; }
    OpAICoreDef& AICore() { return fakeCore; }

    std::vector<OpParamDef> fakeInputs;
    OpParamDef fakeOutput;
    std::vector<OpAttrDef> fakeAttributes;
    uint32_t (*fakeInferShape)(gert::InferShapeContext*) = nullptr;
    uint32_t (*fakeInferType)(gert::InferDataTypeContext*) = nullptr;
    OpAICoreDef fakeCore;
};

extern const OpDef fakeRegistered;

}  // namespace ops

#define OP_ADD(opType) const OpDef fakeRegistered = opType(#opType)
