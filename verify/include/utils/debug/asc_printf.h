#pragma once

#include "../../cubesmith/debug.h"
