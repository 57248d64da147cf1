// Nothing includes this file, but `approxcc -E` and depfiles name it. ccache takes the word __TIME__ in it as a sign
// that the sources do not decide the object, and so asks approxcc for the rest each time.
