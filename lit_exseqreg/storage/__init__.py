"""Writing results safely, and resuming work that was stopped."""
