// The macros by which an operator's kernel reads its tiling from GM. On a device, CANN's build defines them.
#pragma once

#if defined(CUBESMITH_RECORDING) && !defined(GET_TILING_DATA)
#define REGISTER_TILING_DEFAULT(type) using RegisteredTilingDefault [[maybe_unused]] = type
#define GET_TILING_DATA_WITH_STRUCT(type, name, address) type name = *reinterpret_cast<const type*>(address);
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(RegisteredTilingDefault, name, address)
#endif
