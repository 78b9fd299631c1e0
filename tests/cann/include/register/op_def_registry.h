// Our own declarations of the operator framework's calls, with CANN's names and types. Whatever is
// named `fake...` is not CANN's: the test sets and reads it.
#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <type_traits>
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
enum DataType {
    DT_FLOAT = 0, DT_FLOAT16 = 1, DT_INT8 = 2, DT_INT32 = 3, DT_INT64 = 9, DT_UINT64 = 10, DT_BF16 = 27,
    DT_UNDEFINED = 28, DT_HIFLOAT8 = 34, DT_FLOAT8_E5M2 = 35, DT_FLOAT8_E4M3FN = 36, DT_FLOAT8_E8M0 = 37,
    DT_FLOAT4_E2M1 = 40, DT_FLOAT4_E1M2 = 41,
};
enum Format { FORMAT_ND = 2, FORMAT_FRACTAL_NZ = 29, FORMAT_FRACTAL_NZ_C0_32 = 51 };
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }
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
    ge::Format GetStorageFormat() const { return fakeFormat; }
    ge::DataType fakeType = ge::DT_UNDEFINED;
    ge::Format fakeFormat = ge::FORMAT_ND;
};

template <class T>
struct TypedContinuousVector {
    const T* GetData() const { return fakeItems.data(); }
    size_t GetSize() const { return fakeItems.size(); }
    std::vector<T> fakeItems;
};

// Reading an attribute as another type than its own throws.
struct RuntimeAttrs {
    template <class T>
    const T* GetAttrPointer(size_t index) const
    {
        if constexpr (std::is_same_v<T, char>) {
            return std::any_cast<const char*>(fakeValues.at(index));
        } else {
            return &std::any_cast<const T&>(fakeValues.at(index));
        }
    }
    std::vector<std::any> fakeValues;
};

struct FakeTensor {
    StorageShape shape;
    CompileTimeTensorDesc desc;
};

// One use of an operator.
struct FakeNode {
    std::vector<std::optional<FakeTensor>> inputs;
    std::vector<FakeTensor> outputs;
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
    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return &fakeNode.inputs.at(index).value().desc; }
    const CompileTimeTensorDesc* GetOptionalInputDesc(size_t irIndex) const
    {
        return fakeNode.inputs.at(irIndex) ? GetInputDesc(irIndex) : nullptr;
    }
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return &fakeNode.outputs.at(index).desc; }
    FakeNode& fakeNode;
};

struct InferShapeContext : ExtendedKernelContext {
    const Shape* GetInputShape(size_t index) const { return &fakeNode.inputs.at(index).value().shape.fakeShape; }
    const Shape* GetOptionalInputShape(size_t irIndex) const
    {
        return fakeNode.inputs.at(irIndex) ? GetInputShape(irIndex) : nullptr;
    }
    Shape* GetOutputShape(size_t index) { return &fakeNode.outputs.at(index).shape.fakeShape; }
};

struct InferDataTypeContext : ExtendedKernelContext {
    ge::DataType GetInputDataType(size_t index) const { return GetInputDesc(index)->fakeType; }
    ge::DataType GetOptionalInputDataType(size_t irIndex) const
    {
        return fakeNode.inputs.at(irIndex) ? GetInputDataType(irIndex) : ge::DT_UNDEFINED;
    }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType datatype)
    {
        fakeNode.outputs.at(index).desc.fakeType = datatype;
        return ge::GRAPH_SUCCESS;
    }
};

struct TilingContext : ExtendedKernelContext {
    const StorageShape* GetInputShape(size_t index) const { return &fakeNode.inputs.at(index).value().shape; }
    const StorageShape* GetOptionalInputShape(size_t irIndex) const
    {
        return fakeNode.inputs.at(irIndex) ? GetInputShape(irIndex) : nullptr;
    }
    const StorageShape* GetOutputShape(size_t index) const { return &fakeNode.outputs.at(index).shape; }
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
    OpParamDef& Format(std::vector<ge::Format> formats) { return fakeFormats = formats, *this; }
    OpParamDef& AutoContiguous() { return *this; }
    std::string fakeName;
    std::vector<ge::DataType> fakeTypes;
    std::vector<ge::Format> fakeFormats;
};

struct OpAttrDef {
    OpAttrDef& AttrType(Option) { return *this; }
    OpAttrDef& Bool(bool value) { return fakeDefault = value, *this; }
    OpAttrDef& Int(int64_t value) { return fakeDefault = value, *this; }
    OpAttrDef& String(const char* value) { return fakeDefault = value, *this; }
    OpAttrDef& ListInt(std::vector<int64_t> value)
    {
        return fakeDefault = gert::TypedContinuousVector<int64_t>{value}, *this;
    }
    std::string fakeName;
    std::any fakeDefault;
};

struct OpAICoreDef {
    OpAICoreDef& SetTiling(uint32_t (*func)(gert::TilingContext*)) { return fakeTile = func, *this; }
    OpAICoreDef& AddConfig(const char*) { return *this; }
    uint32_t (*fakeTile)(gert::TilingContext*) = nullptr;
};

struct OpDef {
    explicit OpDef(const char*) {}
    OpParamDef& Input(const char* name) { return fakeInputs.emplace_back(OpParamDef{name, {}, {}}); }
    OpParamDef& Output(const char* name) { return fakeOutputs.emplace_back(OpParamDef{name, {}, {}}); }
    OpAttrDef& Attr(const char* name) { return fakeAttributes.emplace_back(OpAttrDef{name, {}}); }
    OpDef& SetInferShape(uint32_t (*func)(gert::InferShapeContext*)) { return fakeInferShape = func, *this; }
    OpDef& SetInferDataType(uint32_t (*func)(gert::InferDataTypeContext*)) { return fakeInferType = func, *this; }
    OpAICoreDef& AICore() { return fakeCore; }

    std::vector<OpParamDef> fakeInputs;
    std::vector<OpParamDef> fakeOutputs;
    std::vector<OpAttrDef> fakeAttributes;
    uint32_t (*fakeInferShape)(gert::InferShapeContext*) = nullptr;
    uint32_t (*fakeInferType)(gert::InferDataTypeContext*) = nullptr;
    OpAICoreDef fakeCore;
};

inline std::map<std::string, OpDef> fakeRegistered;

}  // namespace ops

#define OP_ADD(opType) const bool fakeAdded##opType = fakeRegistered.emplace(#opType, opType(#opType)).second
