// The runtime over host memory, for a machine with one device. A stream is its own clock: a double
// that counts microseconds, which stand_in.cpp advances.
#include <cstdlib>
#include <cstring>

#include "acl/acl.h"

namespace {

constexpr aclError REFUSED = 100000;

aclError Require(bool condition)
{
    return condition ? ACL_SUCCESS : REFUSED;
}

aclError Allocate(void** memory, size_t bytes)
{
    *memory = bytes > 0 ? std::calloc(bytes, 1) : nullptr;
    return Require(*memory != nullptr);
}

double& Microseconds(void* streamOrEvent)
{
    return *static_cast<double*>(streamOrEvent);
}

}  // namespace

aclError aclInit(const char*) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char* aclGetRecentErrMsg() { return nullptr; }

aclError aclrtSetDevice(int32_t deviceId) { return Require(deviceId == 0); }
aclError aclrtResetDevice(int32_t deviceId) { return Require(deviceId == 0); }

aclError aclrtCreateStream(aclrtStream* stream) { return Allocate(stream, sizeof(double)); }
aclError aclrtDestroyStream(aclrtStream stream) { return aclrtFree(stream); }
aclError aclrtSynchronizeStream(aclrtStream) { return ACL_SUCCESS; }

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t) { return Allocate(event, sizeof(double)); }
aclError aclrtDestroyEvent(aclrtEvent event) { return aclrtFree(event); }

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    Microseconds(event) = Microseconds(stream);
    return ACL_SUCCESS;
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent)
{
    *ms = static_cast<float>((Microseconds(endEvent) - Microseconds(startEvent)) / 1000);
    return ACL_SUCCESS;
}

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy) { return Allocate(devPtr, size); }

aclError aclrtFree(void* devPtr)
{
    std::free(devPtr);
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind)
{
    return Require(count <= destMax && std::memcpy(dst, src, count));
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count)
{
    return Require(count <= maxCount && std::memset(devPtr, value, count));
}

// The runner queues this only to keep the device busy, so it takes time and writes nothing.
aclError aclrtMemsetAsync(void*, size_t maxCount, int32_t, size_t count, aclrtStream stream)
{
    Microseconds(stream) += 300;
    return Require(count <= maxCount);
}
