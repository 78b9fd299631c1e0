// What becomes of a sum on its way to C.
#pragma once

#include "problem.h"

namespace cubesmith::host {

// In the order in which they are taken. After the last, the value is rounded to C's type.
struct Steps {
    // In the accumulator's type. MX scales are part of the sum.
    bool startFromBias;
    // Fixpipe looks at the sign of the sum, not of the scaled value.
    bool reluOfSum;
    // Times both scales, with their product cut to its top 19 bits.
    bool scaleInFixpipe;
    // These and the rest work in fp32.
    bool scaleByB;
    bool scaleByA;
    bool addBias;
    bool relu;
    bool swiglu;
    bool quantise;
    bool addToOutput;
};

// `p` is canonical.
inline Steps StepsOf(const Problem& p)
{
    const bool isPacked = p.scale_dtype == CUBESMITH_TYPE_PACKED;
    const bool hasOneScale = p.scale_b == CUBESMITH_SCALE_TENSOR && p.scale_a != CUBESMITH_SCALE_TOKEN;
    const bool hasRelu = p.epilogue == CUBESMITH_EPILOGUE_RELU;
    Steps steps{};
    steps.addBias = p.bias == 1 && HasPlainScale(p) && !isPacked && p.bias_dtype != CUBESMITH_TYPE_INT32;
    steps.startFromBias = p.bias == 1 && !steps.addBias;
    steps.scaleInFixpipe = isPacked || (hasOneScale && !steps.addBias && !IsGated(p));
    steps.scaleByB = HasPlainScale(p) && !steps.scaleInFixpipe;
    steps.scaleByA = steps.scaleByB && p.scale_a != CUBESMITH_SCALE_NONE;
    steps.reluOfSum = hasRelu && !steps.scaleByB;
    steps.relu = hasRelu && steps.scaleByB;
    steps.swiglu = IsGated(p);
    steps.quantise = p.epilogue == CUBESMITH_EPILOGUE_SWIGLU_QUANT;
    steps.addToOutput = p.accumulate == 1;
    return steps;
}

}  // namespace cubesmith::host
