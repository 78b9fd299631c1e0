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
#ifdef CUBESMITH_CPU_MODE
        const char* detail = nullptr;
#else
        const char* detail = aclGetRecentErrMsg();
#endif
        throw std::runtime_error(
            std::string(call) + " returned " + std::to_string(error) + ". " + (detail != nullptr ? detail : ""));
    }
}

#define CHECK_ACL(call) ::cubesmith::runner::CheckAcl((call), #call)

// Streams and events are `void*` to the runtime.
using Handle = std::unique_ptr<void, aclError (*)(void*)>;

struct Free {
    void operator()(void* memory) const { aclrtFree(memory); }
};
using Memory = std::unique_ptr<void, Free>;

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

private:
    int32_t id_;
};

inline Handle NewStream()
{
    aclrtStream stream = nullptr;
    CHECK_ACL(aclrtCreateStream(&stream));
    return {stream, aclrtDestroyStream};
}

// Null for no bytes, which the runtime refuses to allocate.
inline Memory Allocate(size_t bytes)
{
    void* memory = nullptr;
    if (bytes > 0) {
        CHECK_ACL(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    }
    return Memory(memory);
}

inline Memory Upload(const std::vector<uint8_t>& data)
{
    Memory memory = Allocate(data.size());
    if (!data.empty()) {
        CHECK_ACL(aclrtMemcpy(memory.get(), data.size(), data.data(), data.size(), ACL_MEMCPY_HOST_TO_DEVICE));
    }
    return memory;
}

inline void Download(const Memory& memory, std::vector<uint8_t>& data)
{
    if (!data.empty()) {
        CHECK_ACL(aclrtMemcpy(data.data(), data.size(), memory.get(), data.size(), ACL_MEMCPY_DEVICE_TO_HOST));
    }
}

}  // namespace cubesmith::runner
