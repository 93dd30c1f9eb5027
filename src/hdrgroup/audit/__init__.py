"""Finds the labels of a data set that its pictures contradict, for a person to decide on."""
