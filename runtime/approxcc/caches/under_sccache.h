// sccache shows nothing that approxcc prints, but does show what the steps of nvcc print, which it runs itself.
#pragma message(                                                                                             \
    "approxcc: warning: every region stays exact, because sccache runs nvcc's steps without approxcc; "      \
    "write 'approxcc sccache nvcc', which caches the sources that have no region")
