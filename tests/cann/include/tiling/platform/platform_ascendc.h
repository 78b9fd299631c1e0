// Our own declaration of the platform queries that the operator makes, with CANN's names and types.
#pragma once

#include "register/op_def_registry.h"

namespace platform_ascendc {

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* platformInfo) : info_(platformInfo) {}
    uint32_t GetCoreNumAic() const { return info_->fakeCubeCores; }
    uint32_t GetCoreNumAiv() const { return 2 * info_->fakeCubeCores; }
    uint32_t GetLibApiWorkSpaceSize() const { return 16 << 20; }

private:
    fe::PlatFormInfos* info_;
};

}  // namespace platform_ascendc
