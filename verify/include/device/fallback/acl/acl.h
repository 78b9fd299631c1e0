// Found only if the user's folders have no such header. The rest of the stand-in stays out of reach.
#pragma once

#include "../../../acl/acl.h"
