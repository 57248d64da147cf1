#pragma once

#ifndef OFFSET
#define OFFSET 10
#endif

constexpr float kOffset = OFFSET;
