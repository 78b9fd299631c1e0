// For the lines that start a lone kernel.
#pragma once

#include "../../../cubesmith/driver.h"
