// Reads problems, each as its 64-bit words, and prints for each whether it is valid and, if it is, its
// steps, each tensor's size and last offset, and whether it is the same as the problem before.
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "host/steps.h"
#include "host/tensors.h"
#include "host/validate.h"
#include "read_problem.h"

using namespace cubesmith::host;

int main()
{
    Problem last{};
    for (Problem p; Read(p); std::printf("\n")) {
        if (Matrices matrices; Validate(p, matrices)) {
            std::printf("invalid");
            continue;
        }
        const Steps s = StepsOf(p);
        const struct {
            bool isTaken;
            const char* name;
        } steps[] = {{s.startFromBias, "StartFromBias"}, {s.reluOfSum, "Relu"}, {s.scaleInFixpipe, "ScaleInFixpipe"},
            {s.scaleByB, "ScaleByB"}, {s.scaleByA, "ScaleByA"}, {s.addBias, "AddBias"}, {s.relu, "Relu"},
            {s.swiglu, "Swiglu"}, {s.quantise, "Quantise"}, {s.addToOutput, "AddToOutput"}};
        for (const auto& step : steps) {
            std::printf(step.isTaken ? "%s " : "%.0s", step.name);
        }
        for (const Role role : ROLES) {
            if (const Tensor t = TensorOf(p, role); t.Elements() > 0) {
                const uint64_t offset = t.Offset(t.batch.Count() - 1, t.rows - 1, t.columns - 1);
                std::printf("%d:%s:%" PRIu64 ":%" PRIu64 " ", static_cast<int>(role), Facts(Facts(t.type).stored).name,
                    t.SpanBytes(), offset);
            }
        }
        std::printf("%s", Compare(p, last).IsEqual() ? "same" : "other");
        last = p;
    }
}
