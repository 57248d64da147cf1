// APPROX(CLAUSES) is `#pragma approx CLAUSES` to approxcc, and nothing to any other compiler.
#ifndef APPROXCC_APPROX_H
#define APPROXCC_APPROX_H

#ifdef __APPROXCC__
#define APPROXCC_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define APPROX(...) APPROXCC_PRAGMA(approx __VA_ARGS__)
#else
#define APPROX(...)
#endif

#endif
