#include "../ceed.h"
