"""Coding agents behind one small interface, and the processes that they run in."""
