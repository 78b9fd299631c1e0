// Stands in for host/launch.cpp: hands the tensors to `cubesmith verify`, which runs the bundle's real
// kernel on them, and takes its outputs back. STAND_IN_FAULT names an output whose byte STAND_IN_BYTE is
// then changed.
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "host/launch.h"
#include "host/tensors.h"

namespace cubesmith::host {
namespace {

std::string Joined(const int64_t (&axes)[BATCH_AXES])
{
    using std::to_string;
    return to_string(axes[0]) + "x" + to_string(axes[1]) + "x" + to_string(axes[2]) + "x" + to_string(axes[3]);
}

std::string ShapeOf(const Problem& p)
{
    const char* const scales[] = {"none", "tensor", "token", "channel", "mx"};
    const char* const epilogues[] = {"none", "relu", "swiglu", "swiglu_quant"};
    std::string text = "name=case";
    const auto word = [&](const char* key, const std::string& value) { text += std::string(",") + key + "=" + value; };
    const auto number = [&](const char* key, int64_t value) { word(key, std::to_string(value)); };
    const auto layout = [&](const char* pitchKey, int64_t pitch, const char* key, const int64_t (&strides)[BATCH_AXES]) {
        if (pitch > 0) {
            number(pitchKey, pitch);
            word(key, Joined(strides));
        }
    };
    number("m", p.m), number("n", p.n), number("k", p.k);
    word("batch_a", Joined(p.batch_a)), word("batch_b", Joined(p.batch_b));
    word("dtype", Facts(p.dtype).name), word("dtype_b", Facts(p.dtype_b).name);
    word("out_dtype", Facts(p.out_dtype).name), word("format_b", p.format_b ? "nz" : "nd");
    number("trans_a", p.trans_a), number("trans_b", p.trans_b), number("accumulate", p.accumulate);
    layout("lda", p.lda, "stride_a", p.stride_a);
    layout("ldb", p.ldb, "stride_b", p.stride_b);
    layout("ldc", p.ldc, "stride_c", p.stride_c);
    word("scale_a", scales[p.scale_a]), word("scale_b", scales[p.scale_b]), word("epilogue", epilogues[p.epilogue]);
    if (p.bias) {
        number("bias", 1), word("bias_dtype", Facts(p.bias_dtype).name);
    }
    if (HasPlainScale(p)) {
        word("scale_dtype", Facts(p.scale_dtype).name);
    }
    if (p.groups > 0) {
        number("groups", p.groups), word("group_axis", p.group_axis ? "k" : "m");
        word("group_list", p.group_list ? "cumulative" : "counts");
    }
    return text;
}

}  // namespace

cubesmith_status StreamCores(void*, uint32_t& cores)
{
    cores = 32;
    return CUBESMITH_OK;
}

cubesmith_status Launch(const Problem& problem, const Plan& plan, const cubesmith_tensors& t, void*)
{
    if (plan.blocks == 0) {
        return CUBESMITH_OK;
    }
    const struct {
        Role role;
        const char* name;
        const void* input;
        void* output;
    } files[] = {{Role::A, "a", t.a, nullptr}, {Role::B, "b", t.b, nullptr}, {Role::BIAS, "bias", t.bias, nullptr},
        {Role::SCALE_A, "scale_a", t.scale_a, nullptr}, {Role::SCALE_B, "scale_b", t.scale_b, nullptr},
        {Role::GROUP_LIST, "group_list", t.group_list, nullptr}, {Role::C, "c_before", t.c, nullptr},
        {Role::C, "c", nullptr, t.c}, {Role::SCALE_C, "scale_c", nullptr, t.scale_c}};
    std::filesystem::remove_all("data");
    std::filesystem::create_directory("data");
    for (const auto& file : files) {
        if (const Tensor tensor = TensorOf(problem, file.role); tensor.Exists() && file.input != nullptr) {
            std::ofstream(std::string("data/") + file.name + ".bin")
                .write(static_cast<const char*>(file.input), tensor.SpanBytes());
        }
    }
    const std::string command =
        "\"$CUBESMITH\" verify \"$BUNDLE\" --no-cache --data data --dump dump --shape " + ShapeOf(problem) + " >&2";
    if (std::system(command.c_str()) != 0) {
        return CUBESMITH_RUNTIME_ERROR;
    }
    const char* fault = std::getenv("STAND_IN_FAULT");
    for (const auto& file : files) {
        if (char* bytes = static_cast<char*>(file.output)) {
            std::ifstream(std::string("dump/case/") + file.name + ".bin").read(bytes, TensorOf(problem, file.role).SpanBytes());
            if (fault != nullptr && fault == std::string(file.name)) {
                bytes[std::atoi(std::getenv("STAND_IN_BYTE"))] ^= 0x10;
            }
        }
    }
    return CUBESMITH_OK;
}

}  // namespace cubesmith::host
