// Apart from binding.cpp, where torch_npu's older copy of the runtime's headers hides this query.
#include "cores.h"

#include "acl/acl.h"

int64_t cubesmith::CubeCores(uint32_t device)
{
    int64_t cores = 0;
    return aclrtGetDeviceInfo(device, ACL_DEV_ATTR_AICORE_CORE_NUM, &cores) == ACL_SUCCESS ? cores : 0;
}
