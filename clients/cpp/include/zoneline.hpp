#pragma once

#include "zoneline.h"
