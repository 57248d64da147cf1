template <int Part> bool runPart();

int main() { return runPart<0>() && runPart<1>() ? 0 : 1; }
