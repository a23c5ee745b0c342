"""Random draws for kernels, and the arithmetic under them."""
