// Stands in for the device under scalar_work.py: runs the first cube core of each of a bundle's cases,
// and prints the case and how many instructions it issues. AscendC's calls are linked to Counter functions.
#include <cstdio>

#include "acl/acl.h"
#include "cubesmith.h"
#include "cubesmith/driver.h"

namespace {
uint32_t caseIndex;
long issued;
bool hasCopied;
}  // namespace

// The script has callgrind cut its counts at the first three, and leaves out all that is named Counter.
#define MARK extern "C" __attribute__((noinline))
MARK void CounterStart() { issued = 0, hasCopied = false; }
MARK void CounterFirstCopy() { hasCopied = true; }
MARK void CounterEnd() { std::printf("%u %ld\n", caseIndex, issued); }
MARK void CounterIgnore() {}
MARK void CounterIssue() { ++issued; }

MARK void CounterIssueCopy()
{
    if (!hasCopied) {
        CounterFirstCopy();
    }
    ++issued;
}

MARK void CounterRun(void (*call)(const void*), const void* kernel, uint32_t blocks)
{
    cubesmith_record::core = {true, false, 0, 0, 1, blocks};
    CounterStart();
    call(kernel);
    if (!hasCopied) {
        CounterFirstCopy();
    }
    CounterEnd();
}

cubesmith_record::Core cubesmith_record::core;

aclError aclrtGetLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }
aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return ACL_SUCCESS; }

aclError aclrtGetStreamResLimit(aclrtStream, aclrtDevResLimitType, uint32_t* value)
{
    *value = UINT32_MAX;
    return ACL_SUCCESS;
}

int main()
{
    using namespace cubesmith_record;
    // A case that needs more tensors than these is refused, and so left out.
    for (; caseIndex < cubesmith_case_count(); ++caseIndex) {
        cubesmith_case_launch(caseIndex, ArgumentFor(A), ArgumentFor(B), ArgumentFor(BIAS), ArgumentFor(C),
                              ArgumentFor(WORKSPACE), nullptr);
    }
}
