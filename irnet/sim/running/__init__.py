"""Running many networks: in chunks, on any executor, with checkpoints."""
