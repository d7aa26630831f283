"""The Studio's web server: one guard in front of the API, the sockets and the page."""
