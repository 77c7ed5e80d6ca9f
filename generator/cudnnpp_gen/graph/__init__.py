"""The typed graph API: descriptor kinds with their attributes, and the fused operations' labels."""
