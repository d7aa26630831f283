"""The operations that a target serves. They name an agent by its name, since a target has no paths."""
