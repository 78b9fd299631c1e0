// The runtime's resources, each released when its owner goes out of scope.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "acl/acl.h"

namespace cubesmith::runner {

inline void CheckAcl(aclError error, const char* call)
{
    if (error != ACL_SUCCESS) {
        const char* detail = aclGetRecentErrMsg();
        throw std::runtime_error(
            std::string(call) + " returned " + std::to_string(error) + ". " + (detail != nullptr ? detail : ""));
    }
}

#define CHECK_ACL(call) ::cubesmith::runner::CheckAcl((call), #call)

// Memory, streams and events are all `void*` to the runtime.
using Handle = std::unique_ptr<void, aclError (*)(void*)>;

class Device {
public:
    explicit Device(int32_t id) : id_(id)
    {
        CHECK_ACL(aclInit(nullptr));
        CHECK_ACL(aclrtSetDevice(id));
    }
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    ~Device()
    {
        aclrtResetDevice(id_);
        aclFinalize();
    }

    int64_t CubeCores() const
    {
        int64_t cores = 0;
        CHECK_ACL(aclrtGetDeviceInfo(id_, ACL_DEV_ATTR_AICORE_CORE_NUM, &cores));
        return cores;
    }

private:
    int32_t id_;
};

inline Handle NewStream()
{
    aclrtStream stream = nullptr;
    CHECK_ACL(aclrtCreateStream(&stream));
    return {stream, aclrtDestroyStream};
}

inline Handle RecordEvent(const Handle& stream)
{
    aclrtEvent created = nullptr;
    CHECK_ACL(aclrtCreateEventExWithFlag(&created, ACL_EVENT_TIME_LINE));
    Handle event(created, aclrtDestroyEvent);
    CHECK_ACL(aclrtRecordEvent(created, stream.get()));
    return event;
}

// Null for no bytes, which the runtime refuses to allocate.
inline Handle Allocate(size_t bytes)
{
    void* memory = nullptr;
    if (bytes > 0) {
        CHECK_ACL(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    }
    return {memory, aclrtFree};
}

inline Handle Upload(const std::vector<uint8_t>& data)
{
    Handle memory = Allocate(data.size());
    if (!data.empty()) {
        CHECK_ACL(aclrtMemcpy(memory.get(), data.size(), data.data(), data.size(), ACL_MEMCPY_HOST_TO_DEVICE));
    }
    return memory;
}

inline std::vector<uint8_t> Download(const Handle& memory, size_t bytes)
{
    std::vector<uint8_t> data(bytes);
    CHECK_ACL(aclrtMemcpy(data.data(), bytes, memory.get(), bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    return data;
}

}  // namespace cubesmith::runner
