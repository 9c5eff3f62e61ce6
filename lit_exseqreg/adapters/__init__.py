"""Other people's models, as models that can be explained."""
