"""A target: where deployed agents run. This machine's and a cloud server are the same thing."""
