// The operators of torch.ops.cubesmith. The Python package adds their fake kernels and backward passes.
#include <ATen/ops/matmul.h>
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include "arguments.h"

namespace cubesmith::binding {
namespace {

// The things to do with the call that `make` builds, each with `make`'s arguments.
template <auto make>
struct Kernels;

template <class... Arguments, Call (*make)(Arguments...)>
struct Kernels<make> {
    static Tensor New(Arguments... arguments) { return std::get<0>(make(arguments...).Run()); }

    static std::tuple<Tensor, Tensor> NewWithScales(Arguments... arguments) { return make(arguments...).Run(); }

    static void Into(const Tensor& out, Arguments... arguments, bool accumulate)
    {
        Call call = make(arguments...);
        call.out = out;
        call.form.accumulate = accumulate;
        call.Run();
        // Tells autograd that `out` has changed, which torch does only for a tensor that is returned.
        out.unsafeGetTensorImpl()->bump_version();
    }

    static void Check(Arguments... arguments) { make(arguments...).Check(); }
};

// For the backward pass, which a bundle made for inference must not break.
Tensor MatmulOrTorch(const Tensor& a, const Tensor& b, MaybeTensor bias, bool transA, bool transB, bool fp32Output, bool hf32)
{
    if (!IsNz(a)) {
        if (const std::optional<Tensor> c = Plain(a, b, bias, transA, transB, fp32Output, hf32).TryToRun()) {
            return *c;
        }
    }
    TORCH_WARN_ONCE("cubesmith: the bundle has no kernel for a gradient, so torch.matmul computes it; "
                    "generate the bundle with --gradients");
    const Tensor product = at::matmul(transA ? a.mT() : a, transB ? b.mT() : b);
    return (bias ? product.to(at::kFloat).add(*bias) : product).to(fp32Output ? at::kFloat : a.scalar_type()).contiguous();
}

template <class Kernel>
void Define(torch::Library& library, const std::string& name, const std::string& arguments, const char* results, Kernel kernel)
{
    library.def((name + "(" + arguments + ") -> " + results).c_str(), torch::dispatch(device::KEY, kernel));
}

// The backward pass then fails, and does not leave a gradient out.
void HasNoBackward(torch::Library& library, const std::string& name)
{
    library.impl(name.c_str(), torch::dispatch(c10::DispatchKey::Autograd, torch::autograd::autogradNotImplementedFallback()));
}

// `name`, and `name_` that writes to `out`. That returns nothing, or torch.compile would refuse it.
template <auto make>
void DefineWithOut(torch::Library& library, const std::string& name, const std::string& arguments)
{
    Define(library, name, arguments, "Tensor", Kernels<make>::New);
    Define(library, name + "_", "Tensor(a!) out, " + arguments + ", bool accumulate=False", "()", Kernels<make>::Into);
}

}  // namespace

// A fragment, since a second owner of the namespace would abort the process.
TORCH_LIBRARY_FRAGMENT(cubesmith, library)
{
    Define(library, "matmul", PLAIN_ARGUMENTS, "Tensor", Kernels<Plain>::New);
    DefineWithOut<Fused>(library, "fused_matmul", FUSED_ARGUMENTS);
    DefineWithOut<Quantised>(library, "quant_matmul", QUANTISED_ARGUMENTS);
    DefineWithOut<Grouped>(library, "grouped_matmul", GROUPED_ARGUMENTS);
    Define(library, "matmul_swiglu_quant", SWIGLU_QUANT_ARGUMENTS, "(Tensor, Tensor)", Kernels<SwigluQuant>::NewWithScales);
    HasNoBackward(library, "quant_matmul");
    HasNoBackward(library, "matmul_swiglu_quant");

    // The Python package's own.
    Define(library, "_check_matmul", PLAIN_ARGUMENTS, "()", Kernels<Plain>::Check);
    Define(library, "_matmul_or_torch", PLAIN_ARGUMENTS, "Tensor", MatmulOrTorch);
    device::DefineOwnOperators(library);
}

}  // namespace cubesmith::binding
