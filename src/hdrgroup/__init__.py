"""Groups unsorted photos into HDR brackets."""
