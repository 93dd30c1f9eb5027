# A small convolutional network, from the weights file.
kind: learned
