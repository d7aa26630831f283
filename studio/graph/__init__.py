"""The vocabulary that the scanner, the runtime and the web app share."""
