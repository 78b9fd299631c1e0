// Calls the PyTorch operators of forms.csv's bundle on CPU tensors, and holds them to PyTorch's own
// arithmetic. The binding is the device's, with its dispatch key changed to the CPU's.
#include <ATen/ATen.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <map>

#include "expect.h"

// What the last launch read, to tell a view from a copy.
static const void* lastA;
static const void* lastB;
#include "include/cubesmith.h"
static int NotedLaunch(const cubesmith_problem_ex* problem, const cubesmith_tensors* tensors, void* stream)
{
    lastA = tensors->a, lastB = tensors->b;
    return cubesmith_launch_ex(problem, tensors, stream);
}
#define cubesmith_launch_ex NotedLaunch
#include "bindings/torch/binding.cpp"

namespace {

using at::Tensor;

// The storage sizes of the tensors in NZ, by their storage.
std::map<const void*, std::vector<int64_t>> nzSizes;
std::vector<Tensor> keptAlive;

// Calls an operator as Python would, so that its schema is tested too.
std::vector<c10::IValue> CallAll(const std::string& name, std::vector<c10::IValue> stack,
    const std::unordered_map<std::string, c10::IValue>& keywords = {})
{
    const auto op = c10::Dispatcher::singleton().findSchemaOrThrow(("cubesmith::" + name).c_str(), "");
    op.schema().checkAndNormalizeInputs(stack, keywords);
    op.callBoxed(stack);
    return stack;
}

Tensor Call(const std::string& name, std::vector<c10::IValue> stack,
    const std::unordered_map<std::string, c10::IValue>& keywords = {})
{
    return CallAll(name, stack, keywords)[0].toTensor();
}

bool Refuses(const char* reason, const std::string& name, std::vector<c10::IValue> stack,
    const std::unordered_map<std::string, c10::IValue>& keywords = {})
{
    try {
        CallAll(name, stack, keywords);
    } catch (const c10::Error& error) {
        std::fprintf(stderr, "%s\n", error.msg().c_str());
        return error.msg().find(reason) != std::string::npos;
    }
    return false;
}

// Small integers, whose sums are exact.
Tensor Draw(at::IntArrayRef sizes, at::ScalarType type)
{
    return at::randint(-2, 3, sizes, at::kFloat).to(type);
}

Tensor Product(const Tensor& a, const Tensor& b)
{
    return at::matmul(a.to(at::kFloat), b.to(at::kFloat));
}

bool Is(const Tensor& got, const Tensor& exact, at::ScalarType type)
{
    return got.scalar_type() == type && at::equal(got.to(at::kFloat), exact.to(type).to(at::kFloat));
}

// As npu_format_cast gives it: the sizes and strides of `matrix`, over storage in blocks.
Tensor Nz(const Tensor& matrix)
{
    const int64_t c0 = 32 / matrix.element_size(), rows = matrix.size(0), columns = matrix.size(1);
    const Tensor padded = at::constant_pad_nd(matrix, {0, (c0 - columns % c0) % c0, 0, (16 - rows % 16) % 16});
    const Tensor blocks = padded.view({padded.size(0) / 16, 16, -1, c0}).permute({2, 0, 1, 3}).contiguous();
    nzSizes[blocks.storage().data()] = blocks.sizes().vec();
    return keptAlive.emplace_back(blocks).as_strided(matrix.sizes(), matrix.strides());
}

void CheckViews()
{
    const Tensor wide = Draw({40, 100}, at::kHalf), b = Draw({70, 50}, at::kHalf);
    const Tensor slice = wide.slice(1, 10, 80);
    EXPECT(Is(Call("matmul", {slice, b}), Product(slice, b), at::kHalf) && lastA == slice.data_ptr());

    const Tensor heads = Draw({5, 3, 40}, at::kHalf).transpose(0, 1), shared = Draw({40, 24}, at::kHalf).expand({3, 40, 24});
    const Tensor out = at::zeros({5, 3, 30}, at::kHalf);
    CallAll("fused_matmul_", {out.transpose(0, 1).slice(2, 0, 24), heads, shared});
    EXPECT(lastA == heads.data_ptr() && lastB == shared.data_ptr() && !out.slice(2, 24).any().item<bool>());
    EXPECT(Is(out.transpose(0, 1).slice(2, 0, 24), Product(heads, shared), at::kHalf));

    // The bundle has no fp16 kernel for a transposed B, and none reads every other column.
    const Tensor sparse = wide.slice(1, 0, 100, 2), transposed = Draw({8, 50}, at::kHalf).t();
    EXPECT(Is(Call("matmul", {sparse, transposed}), Product(sparse, transposed), at::kHalf));
    EXPECT(lastA != sparse.data_ptr() && lastB != transposed.data_ptr());
    EXPECT(Call("matmul", {Draw({0, 0, 0, 2, 70}, at::kHalf), b}).sizes() == at::IntArrayRef{0, 0, 0, 2, 50});

    EXPECT(Refuses("same K", "matmul", {b, b}));
    EXPECT(Refuses("no case", "matmul", {slice.to(at::kFloat), b.to(at::kFloat)}));
    EXPECT(Refuses("no kernel takes", "matmul", {slice.to(at::kDouble), b}));
    EXPECT(Refuses("shape of the product", "fused_matmul_", {out, slice, b}));
    EXPECT(Refuses("epilogue must be", "fused_matmul", {slice, b}, {{"epilogue", "gelu"}}));
}

void CheckNzAndAccumulate()
{
    const Tensor x = Draw({20, 50}, at::kBFloat16), weight = Draw({40, 50}, at::kBFloat16), bias = Draw({40}, at::kFloat);
    const Tensor nz = Nz(weight), expected = Product(x, weight.t()) + bias;
    EXPECT(Is(Call("matmul", {x, nz, bias}, {{"trans_b", true}}), expected, at::kBFloat16));
    EXPECT(Is(Call("matmul", {x, nz.t(), bias}), expected, at::kBFloat16));
    EXPECT(Refuses("whole", "matmul", {x, nz.slice(0, 0, 16), bias.slice(0, 0, 16)}, {{"trans_b", true}}));
    EXPECT(Refuses("format", "matmul", {nz, weight}, {{"trans_b", true}}));

    const Tensor input = Draw({600, 24}, at::kHalf), gradient = Draw({600, 40}, at::kHalf);
    const Tensor before = Draw({24, 40}, at::kFloat), sum = before.clone();
    CallAll("fused_matmul_", {sum, input.t(), gradient}, {{"accumulate", true}});
    EXPECT(Is(sum, before + Product(input.t(), gradient), at::kFloat) && lastA == input.data_ptr());
}

// Powers of two, which keep a product exact.
Tensor Scales(at::IntArrayRef sizes)
{
    return at::exp2(at::randint(-2, 2, sizes, at::kFloat));
}

void CheckQuantised()
{
    const Tensor x = Draw({20, 70}, at::kChar), weight = Draw({70, 40}, at::kChar), bias = Draw({40}, at::kFloat);
    const Tensor channel = Scales({40}), token = Scales({20});
    const Tensor expected = (Product(x, weight) * channel * token.unsqueeze(1) + bias).relu();
    const auto w8a8 = [&](const Tensor& rows, const Tensor& scale) {
        return Call("quant_matmul", {rows, Nz(weight), channel}, {{"pertoken_scale", scale}, {"bias", bias}, {"epilogue", "relu"}});
    };
    EXPECT(Is(w8a8(x, token), expected, at::kBFloat16));
    EXPECT(Is(w8a8(x.slice(0, 0, 1), token.slice(0, 0, 1)), expected.slice(0, 0, 1), at::kBFloat16));
    EXPECT(Refuses("[m] or [1]", "quant_matmul", {x, weight, channel}, {{"pertoken_scale", channel}}));

    // In e2m1 the codes 0, 2 and 4 are 0, 1 and 2. B is a transposed view, and so are its scales.
    const Tensor left = Draw({20, 128}, at::kFloat).abs(), right = Draw({40, 128}, at::kFloat).abs();
    const auto packed = [](const Tensor& t) { return (2 * t.slice(1, 0, 128, 2) + 32 * t.slice(1, 1, 128, 2)).to(at::kByte); };
    const auto bytes = [](const Tensor& scales) { return (scales.log2() + 127).to(at::kByte).view({-1, 2, 2}); };
    const Tensor ofLeft = Scales({20, 4}), ofRight = Scales({40, 4});
    const Tensor mx = Call("quant_matmul", {packed(left), packed(right).t(), bytes(ofRight).transpose(0, 1)},
        {{"pertoken_scale", bytes(ofLeft)}, {"x1_dtype", "fp4_e2m1"}, {"x2_dtype", "fp4_e2m1"}});
    EXPECT(Is(mx, Product(left * ofLeft.repeat_interleave(32, 1), (right * ofRight.repeat_interleave(32, 1)).t()), at::kBFloat16));
}

void CheckGroups()
{
    const Tensor counts = at::tensor({9, 0, 31}, at::kLong), ends = counts.cumsum(0);
    const Tensor x = Draw({40, 70}, at::kBFloat16), weight = Draw({3, 70, 48}, at::kBFloat16), bias = Draw({3, 48}, at::kBFloat16);
    const Tensor y = Call("grouped_matmul", {x, weight, counts}, {{"bias", bias}, {"group_list_type", 1}});
    EXPECT(Is(y.slice(0, 0, 9), Product(x.slice(0, 0, 9), weight[0]) + bias[0], at::kBFloat16));
    EXPECT(Is(y.slice(0, 9), Product(x.slice(0, 9), weight[2]) + bias[2], at::kBFloat16));
    EXPECT(Refuses("g groups", "grouped_matmul", {x, weight, counts.slice(0, 1)}));

    const Tensor gradient = Draw({40, 24}, at::kBFloat16), sum = at::ones({3, 70, 24}, at::kFloat);
    CallAll("grouped_matmul_", {sum, x.t(), gradient, ends}, {{"group_type", 2}, {"accumulate", true}});
    EXPECT(Is(sum[2], 1 + Product(x.slice(0, 9).t(), gradient.slice(0, 9)), at::kFloat) && sum[1].eq(1).all().item<bool>());

    const Tensor rows = Draw({40, 70}, at::kChar), experts = Draw({2, 70, 96}, at::kChar);
    const Tensor channel = Scales({2, 96}), token = Scales({40});
    const auto out = CallAll("matmul_swiglu_quant", {rows, experts, channel, token, at::tensor({0, 40}, at::kLong)}, {{"group_list_type", 1}});
    const auto halves = (Product(rows, experts[1]) * channel[1] * token.unsqueeze(1)).chunk(2, 1);
    const Tensor gated = at::silu(halves[0]) * halves[1], scale = out[1].toTensor();
    EXPECT(at::allclose(scale, gated.abs().amax(1) / 127) && out[0].toTensor().scalar_type() == at::kChar);
    EXPECT((out[0].toTensor() - gated / scale.unsqueeze(1)).abs().max().item<float>() < 0.501);
}

}  // namespace

int64_t at_npu::native::get_npu_format(const Tensor& self)
{
    return nzSizes.count(self.storage().data()) > 0 ? 29 : 2;
}

std::vector<int64_t> at_npu::native::get_npu_storage_sizes(const Tensor& self)
{
    return nzSizes.at(self.storage().data());
}

int main()
{
    at::manual_seed(1);
    CheckViews();
    CheckNzAndAccumulate();
    CheckQuantised();
    CheckGroups();
}
