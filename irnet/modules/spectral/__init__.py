"""Leading eigenvectors and their clustering, which the methods share."""
