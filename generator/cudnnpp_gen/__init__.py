"""Generates the cudnnpp C++ library from cudnn.h."""
