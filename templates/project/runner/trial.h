// A case with its tensors on the device.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "../include/cubesmith.h"
#include "check.h"
#include "device.h"

namespace cubesmith::runner {

inline void CheckStatus(int status)
{
    if (status != CUBESMITH_OK) {
        throw std::runtime_error(cubesmith_status_text(status));
    }
}

class Trial {
public:
    // `problem` is canonical.
    Trial(uint32_t index, const host::Problem& problem, const uint64_t* counts, size_t workspaceBytes, void* stream)
        : index_(index), problem_(problem), stream_(stream), inputs_(problem, counts), reference_(problem, inputs_),
          workspace_(Allocate(workspaceBytes))
    {
        for (const host::Role role : host::ROLES) {
            memory_[role] = Upload(inputs_.images[role].bytes);
        }
        if (workspaceBytes > 0) {
            CHECK_ACL(aclrtMemset(workspace_.get(), workspaceBytes, POISON, workspaceBytes));
        }
    }

    void Launch()
    {
        using host::Role;
        cubesmith_tensors tensors = CUBESMITH_TENSORS_INIT;
        tensors.a = memory_[Role::A].get();
        tensors.b = memory_[Role::B].get();
        tensors.bias = memory_[Role::BIAS].get();
        tensors.c = memory_[Role::C].get();
        tensors.scale_a = memory_[Role::SCALE_A].get();
        tensors.scale_b = memory_[Role::SCALE_B].get();
        tensors.scale_c = memory_[Role::SCALE_C].get();
        tensors.group_list = memory_[Role::GROUP_LIST].get();
        tensors.workspace = workspace_.get();
        CheckStatus(cubesmith_case_launch_ex(index_, &tensors, stream_));
        ++launches_;
    }

    // Judges what the launches so far have left in the outputs.
    std::optional<std::string> FirstError()
    {
        CHECK_ACL(aclrtSynchronizeStream(stream_));
        ByRole<Image> after;
        for (const host::Role role : OUTPUTS) {
            after[role] = inputs_.images[role];
            Download(memory_[role], after[role].bytes);
        }
        return Check(problem_, inputs_, std::move(after)).FirstError(reference_, launches_);
    }

private:
    uint32_t index_;
    host::Problem problem_;
    void* stream_;
    Inputs inputs_;
    Reference reference_;
    ByRole<Memory> memory_;
    Memory workspace_;
    uint64_t launches_ = 0;
};

}  // namespace cubesmith::runner
