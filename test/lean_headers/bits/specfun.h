// Leaves the special functions out of <cmath>, as C++14 does. See ../README.md.
